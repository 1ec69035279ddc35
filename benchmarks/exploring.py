#!/usr/bin/python3
"""Scores exploration in the simulator: a team of three, and one robot alone, in the same buildings."""

import argparse
import json
import os
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any


def simulate(binary: str, seed: int, robots: int, more: list[str]) -> dict[str, Any]:
    start = time.monotonic()
    line = [binary, "simulate", "--json", f"--seed={seed}", f"--robots={robots}", *more]
    result: dict[str, Any] = json.loads(subprocess.check_output(line).splitlines()[-1])
    print(f"seed {seed}, {robots} robots:", *(f"{name}={value}" for name, value in result.items()), flush=True)
    return result | {"speed": result["seconds"] / (time.monotonic() - start)}


def report(title: str, runs: list[dict[str, Any]]) -> None:
    def total(name: str) -> float:
        return float(sum(run[name] for run in runs))

    print(
        f"{title}: learned {100 * total('learned') / total('objects'):.1f}%,",
        f"concepts per object {total('concepts_per_object') / len(runs):.2f},",
        f"junk {total('junk') / len(runs):.2f} a run (at most {max(run['junk'] for run in runs)}),",
        f"{total('misfused'):.0f} misfused, {total('collisions'):.0f} collisions,",
        f"{total('wall_contacts'):.0f} wall contacts, {total('confusions'):.0f} confusions,",
        f"{total('settled_rightly'):.0f} settled rightly and {total('settled_wrongly'):.0f} wrongly,",
        f"positions {total('position_error_meters') / len(runs):.2f} m off,",
        f"{total('speed') / len(runs):.0f} times real time",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `koalition simulate`.")
    parser.add_argument("first_seed", type=int)
    parser.add_argument("last_seed", type=int)
    parser.add_argument("--binary", default="build/koalition")
    parser.add_argument("--team-only", action="store_true")
    options, more = parser.parse_known_args()
    seeds = range(options.first_seed, options.last_seed + 1)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        teams = list(pool.map(lambda seed: simulate(options.binary, seed, 3, more), seeds))
        alone = [] if options.team_only else list(pool.map(lambda seed: simulate(options.binary, seed, 1, more), seeds))
    report("three robots", teams)
    if alone:
        report("one robot", alone)
        times = [[run.get("seconds_to_80_percent", run["seconds"]) for run in runs] for runs in (teams, alone)]
        three, one = (statistics.fmean(each) for each in times)
        print(f"80% of the objects: {three:.0f} s against {one:.0f} s, a ratio of {three / one:.2f}")


if __name__ == "__main__":
    main()

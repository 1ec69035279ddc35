#!/usr/bin/python3
"""Measures how fusion depends on the order of sightings, and how well scores are calibrated.

Usage: stability.py KEPT
"""

import random
import sys
import tempfile
from collections import defaultdict
from itertools import combinations, groupby, pairwise, permutations
from pathlib import Path

from runs import Run, koalition, load, percent


def shuffled(run: Run, folder: Path, order: int) -> Run:
    """The same passes in another order. Each takes the empty frames before it along."""
    frames: dict[str, list[str | None]] = {}
    for robot, shown in run.frames.items():
        stretches = [[index for index, _ in group] for _, group in groupby(enumerate(shown), lambda pair: pair[1])]
        passes = [empty + seen for empty, seen in zip(stretches[::2], stretches[1::2], strict=False)]
        random.Random(f"{order}{robot}").shuffle(passes)
        indexes = [index for each in passes for index in each]
        (folder / robot).mkdir()
        files = sorted((run.folder / robot).resolve().iterdir())
        for position, index in enumerate(indexes):
            (folder / robot / f"{position}.jpg").symlink_to(files[index])
        frames[robot] = [shown[index] for index in indexes]
    return Run(folder, frames, {})


def fused(run: Run, data: Path) -> list[bool]:
    """For each two robots that saw one object: whether their passes share a concept."""
    concepts: dict[tuple[str, str | None], set[str]] = defaultdict(set)
    for concept in koalition("concepts", "list", "--data-dir", data):
        for sighting in concept["sightings"]:
            concepts[sighting["robot"], run.shown(sighting)].add(concept["id"])
    pairs = [(a, b, name) for a, b in combinations(run.frames, 2) for name in run.objects([a]) & run.objects([b])]
    return [bool(concepts[a, name] & concepts[b, name]) for a, b, name in pairs]


def main() -> None:
    runs = load(Path(sys.argv[1]))
    for robots in permutations(runs[0].frames):
        pairs = []
        for run in runs:
            with tempfile.TemporaryDirectory() as scratch:
                for robot in robots:
                    run.learn(Path(scratch), [robot])
                pairs += fused(run, Path(scratch))
        print(f"arrival {' '.join(robots)}: fused {percent(pairs)}", flush=True)

    # This also changes what the segmenter has seen before each pass, and so the sightings themselves.
    for order in range(4):
        pairs = []
        for run in runs:
            with tempfile.TemporaryDirectory() as scratch:
                other = shuffled(run, Path(scratch), order)
                other.learn(Path(scratch, "data"), list(other.frames))
                pairs += fused(other, Path(scratch, "data"))
        print(f"passes shuffled, {order}: fused {percent(pairs)}", flush=True)

    answers = [answer for run in runs for answer in run.answers(run.folder / "state") if answer[1]]
    for low, high in pairwise([0.5, 0.7, 0.9, 0.99, 1.001]):
        hits = [truth == named for truth, named, score in answers if low <= score < high]
        print(f"score {low} to {high:.2f}: {percent(hits)}% right of {len(hits)}")


if __name__ == "__main__":
    main()

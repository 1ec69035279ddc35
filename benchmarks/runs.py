"""What the benchmarks share: a run that `scorecard --keep` left, and the program's command line."""

import json
import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PROGRAM = Path(__file__).resolve().parents[1] / "build" / "koalition"


def koalition(*arguments: str | Path) -> list[Any]:
    output = subprocess.check_output([PROGRAM, *arguments, "--json"], text=True)
    return [json.loads(line) for line in output.splitlines()]


@dataclass
class Run:
    """One seed's recordings and queries, with the object that each picture shows."""

    folder: Path
    frames: dict[str, list[str | None]]
    queries: dict[str, str]

    def shown(self, sighting: Any) -> str | None:
        middle: int = (sighting["first_frame"] + sighting["last_frame"]) // 2
        return self.frames[sighting["robot"]][middle]

    def objects(self, robots: list[str]) -> set[str]:
        return {name for robot in robots for name in self.frames[robot] if name}

    def learn(self, data: Path, robots: list[str], *options: str) -> None:
        koalition("learn", "--data-dir", data, *options, *(self.folder / robot for robot in robots))

    def answers(self, data: Path, *options: str) -> list[tuple[str, str | None, float]]:
        """For each query: its object, the object of the concept named (if any), and the score."""
        object_of = {
            concept["id"]: Counter(map(self.shown, concept["sightings"])).most_common(1)[0][0]
            for concept in koalition("concepts", "list", "--data-dir", data)
        }
        answers = []
        for line in koalition("recognize", "--data-dir", data, *options, self.folder / "queries"):
            best = (line["detections"] or [{}])[0]
            answers.append(
                (self.queries[Path(line["image"]).name], object_of.get(best.get("concept")), best.get("score", 0))
            )
        return answers


def load(kept: Path) -> list[Run]:
    truths = {path.parent: json.loads(path.read_text()) for path in sorted(kept.glob("seed*/truth.json"))}
    if not truths:
        raise SystemExit(f"{kept} is not a folder that `scorecard --keep` made")
    return [Run(folder, truth["frames"], truth["queries"]) for folder, truth in truths.items()]


def percent(hits: list[bool]) -> str:
    return f"{100 * sum(hits) / len(hits):.1f}" if hits else "-"

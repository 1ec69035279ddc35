#!/usr/bin/python3
"""Scores places beyond the scorecard: floors left out, kinds never taught, and a table of rooms in five folds."""

import csv
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from runs import koalition


def folder_of(pictures: Iterable[Path], folder: Path) -> Path:
    for picture in pictures:
        (folder / picture.parent.name).mkdir(parents=True, exist_ok=True)
        (folder / picture.parent.name / picture.name).symlink_to(picture.resolve())
    return folder


def trial(train: Path, test: Path, method: str = "default") -> Any:
    data = train.with_suffix(f".{method}")
    if not data.exists():
        koalition("places", "train", train, "--method", method, "--data-dir", data)
    return koalition("places", "evaluate", test, "--data-dir", data)[0]


def tower(data: Path, work: Path) -> None:
    train, test = (sorted(data.glob(f"places/tower/{side}/*/*.jpg")) for side in ("train", "test"))
    for method in ("default", "phog"):
        halves = [work / f"{method}-{side}" for side in ("low", "high")]
        for half, low in zip(halves, (True, False), strict=True):
            folder_of((each for each in train if (each.name < "f08") == low), half)
        results = [trial(halves[i], halves[1 - i], method)["accuracy"] for i in (0, 1)]
        print(f"{method}, trained on the low floors and asked about the high ones, and the reverse:", *results)
    for kind in sorted({each.parent.name for each in train}):
        known = folder_of((each for each in train if each.parent.name != kind), work / f"without-{kind}")
        unknown = folder_of((each for each in test if each.parent.name == kind), work / kind)
        print(f"never taught {kind}: {trial(known, unknown)['unanswered']}% unanswered")
    other = trial(folder_of(train, work / "all"), data / "places/scenes/test")
    print(f"taught the tower, shown the scenes: {other['unanswered']}% unanswered")


def rooms(table: Path, work: Path) -> None:
    header, *rows = csv.reader(table.read_text().splitlines())
    totals: Counter[str] = Counter()
    for fold in range(5):
        sides = [work / f"{table.stem}-{side}{fold}.csv" for side in ("train", "test")]
        for side, held in zip(sides, (False, True), strict=True):
            with side.open("w") as file:
                csv.writer(file).writerows([header, *(row for i, row in enumerate(rows) if (i % 5 == fold) == held)])
        for method in ("default", "objects"):
            result = trial(sides[0], sides[1], method)
            totals[method] += round(result["right"] * result["samples"] / 100)
            totals["lookups"] += result["lookups"]
        taught = [row for i, row in enumerate(rows) if i % 5 != fold]
        known = {name for row in taught for name in row[2].split("|")}
        seen = sum(len(known & set(row[2].split("|"))) for row in rows[fold::5])
        totals["plain"] += seen * len({row[1] for row in taught})
    print(
        f"{table.name}: default {100 * totals['default'] / len(rows):.1f}% right,",
        f"objects {100 * totals['objects'] / len(rows):.1f}%,",
        f"with {100 - 100 * totals['lookups'] / totals['plain']:.1f}% fewer look-ups than plain naive Bayes",
    )


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit("usage: places.py DATA")
    with tempfile.TemporaryDirectory() as work:
        for table in sorted(Path(sys.argv[1]).glob("rooms/*.csv")):
            rooms(table, Path(work))
        tower(Path(sys.argv[1]), Path(work))


if __name__ == "__main__":
    main()

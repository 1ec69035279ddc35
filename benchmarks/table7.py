#!/usr/bin/python3
"""Redoes Table 7 of the paper: accuracy by shape, texture and both, for each robot alone and for the team.

Usage: table7.py KEPT
"""

import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from runs import load, percent

CUES = {"shape": "Shape", "texture": "Texture", "all": "Both"}


def main() -> None:
    runs = load(Path(sys.argv[1]))
    robots = list(runs[0].frames)
    teams = {robot: [robot] for robot in robots} | {"team": robots}
    print("| Profile | Cues | " + " | ".join(teams) + " |\n" + "|---" * (len(teams) + 2) + "|")
    for profile in ("paper", "default"):
        of_all: dict[tuple[str, str], list[bool]] = defaultdict(list)
        of_own: dict[tuple[str, str], list[bool]] = defaultdict(list)
        for run in runs:
            known = run.objects(robots)
            for team, members in teams.items():
                own = run.objects(members)
                with tempfile.TemporaryDirectory() as data:
                    run.learn(Path(data), members, "--profile", profile)
                    for cues in CUES:
                        answers = run.answers(Path(data), "--cues", cues)
                        of_all[cues, team] += [truth == named for truth, named, _ in answers if truth in known]
                        of_own[cues, team] += [truth == named for truth, named, _ in answers if truth in own]
        for cues, title in CUES.items():
            alone = [f"{percent(of_all[cues, robot])} ({percent(of_own[cues, robot])})" for robot in robots]
            print(f"| {profile} | {title} | {' | '.join(alone)} | {percent(of_all[cues, 'team'])} |", flush=True)


if __name__ == "__main__":
    main()

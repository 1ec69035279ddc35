#!/usr/bin/python3
"""Times `learn` and `recognize` beside the usual OpenCV pipeline, on the same frames and with every core.

The baseline runs SIFT on each frame, puts all descriptors in one FLANN kd-tree, and verifies the frame with the most
votes by RANSAC. It is given the true labels, and stores and shares nothing. Our times include starting the program.

Usage: speed.py KEPT
"""

import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from os import sched_getaffinity
from pathlib import Path
from typing import Any, TypeVar

import cv2
import numpy as np
from runs import Run, load, percent

Result = TypeVar("Result")


def features(path: Path) -> Any:
    return cv2.SIFT_create().detectAndCompute(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE), None)


class Baseline:
    def __init__(self, run: Run, pool: ThreadPoolExecutor) -> None:
        files = [path for robot in run.frames for path in sorted((run.folder / robot).iterdir())]
        labels = [label for shown in run.frames.values() for label in shown]
        seen = zip(labels, pool.map(features, files), strict=True)
        self.frames = [(label, points, rows) for label, (points, rows) in seen if label and points]
        self.matcher = cv2.FlannBasedMatcher()
        self.matcher.add([rows for _, _, rows in self.frames])
        self.matcher.train()

    def recognize(self, path: Path) -> str | None:
        points, rows = features(path)
        matches = [each for nearest in self.matcher.knnMatch(rows, k=2) for each in nearest] if points else []
        if not matches:
            return None
        frame = Counter(match.imgIdx for match in matches).most_common(1)[0][0]
        label, known, _ = self.frames[frame]
        pairs = np.array([(known[m.trainIdx].pt, points[m.queryIdx].pt) for m in matches if m.imgIdx == frame], "f")
        if len(pairs) < 4:
            return None
        _, inliers = cv2.estimateAffine2D(pairs[:, 0].copy(), pairs[:, 1].copy(), ransacReprojThreshold=5)
        return label if inliers is not None and inliers.sum() >= 4 else None


def timed(work: Callable[[], Result]) -> tuple[float, Result]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def compare(run: Run, pool: ThreadPoolExecutor, data: Path) -> None:
    known = run.objects(list(run.frames))
    names = sorted(run.queries)
    ours_learn, _ = timed(lambda: run.learn(data, list(run.frames)))
    usual_learn, baseline = timed(lambda: Baseline(run, pool))
    ours_query, answers = timed(lambda: run.answers(data))
    usual_query, labels = timed(lambda: list(pool.map(baseline.recognize, (run.folder / "queries" / n for n in names))))
    frames = sum(map(len, run.frames.values()))
    for work, count, ours, usual in [
        ("learn", frames, ours_learn, usual_learn),
        ("recognize", len(names), ours_query, usual_query),
    ]:
        print(f"{run.folder.name} {work}: {count / ours:.0f} against {count / usual:.0f} a second, {usual / ours:.1f}x")
    ours_right = [truth == named for truth, named, _ in answers if truth in known]
    usual_right = [run.queries[n] == label for n, label in zip(names, labels, strict=True) if run.queries[n] in known]
    print(f"{run.folder.name} right: {percent(ours_right)} against {percent(usual_right)}", flush=True)


def main() -> None:
    cv2.setNumThreads(1)
    with ThreadPoolExecutor(len(sched_getaffinity(0))) as pool:
        for run in load(Path(sys.argv[1])):
            with tempfile.TemporaryDirectory() as data:
                compare(run, pool, Path(data))


if __name__ == "__main__":
    main()

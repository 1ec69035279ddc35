"""What a user would build from OpenCV: SIFT on each frame, one FLANN kd-tree over all descriptors, and RANSAC.

It is given the true labels, and stores and shares nothing. Each call uses one thread, as each of ours does.
"""

from collections import Counter
from pathlib import Path
from typing import Any

import cv2
import numpy as np

cv2.setNumThreads(0)
Features = tuple[Any, Any]


def features(path: Path) -> Features:
    points, rows = cv2.SIFT_create().detectAndCompute(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE), None)
    return cv2.KeyPoint_convert(points), rows


class Baseline:
    def __init__(self) -> None:
        self.frames: list[tuple[str, Any]] = []
        self.matcher = cv2.FlannBasedMatcher()

    def add(self, labelled: list[tuple[str, Features]]) -> None:
        """FLANN can only build its index anew."""
        for label, (points, rows) in labelled:
            if rows is not None:
                self.frames.append((label, points))
                self.matcher.add([rows])
        if self.frames:
            self.matcher.train()

    def recognize(self, seen: Features) -> str | None:
        points, rows = seen
        if rows is None or len(self.frames) < 2:
            return None
        matches = [each for nearest in self.matcher.knnMatch(rows, k=2) for each in nearest]
        best, most = None, 3
        for frame, _ in Counter(match.imgIdx for match in matches).most_common(3):
            label, known = self.frames[frame]
            pairs = np.array([(known[m.trainIdx], points[m.queryIdx]) for m in matches if m.imgIdx == frame], "f")
            if len(pairs) > most:
                _, inliers = cv2.estimateAffine2D(
                    pairs[:, 0].copy(), pairs[:, 1].copy(), ransacReprojThreshold=5, maxIters=200
                )
                if inliers is not None and inliers.sum() > most:
                    best, most = label, inliers.sum()
        return best

    def watch(self, files: list[Path], labels: list[str | None]) -> None:
        """An agent's loop: it names each frame, and learns every other frame of a pass when that ends."""
        passing: list[tuple[str, Features]] = []
        for file, label in zip(files, labels, strict=True):
            seen = features(file)
            self.recognize(seen)
            if label:
                passing.append((label, seen))
            elif passing:
                self.add(passing[::2])
                passing = []

#!/usr/bin/python3
"""Scores landmarks beyond the scorecard: speed beside OpenCV, plain signs in real places, and true homographies."""

import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from runs import koalition

SIDE = 80


def floats(values: Any) -> Any:
    return np.array(values, np.float32)


def baseline(templates: list[Path], photos: list[Path]) -> list[str | None]:
    """SIFT, one FLANN kd-tree, Lowe's ratio test and RANSAC, on every core."""
    known = [cv2.SIFT_create().detectAndCompute(cv2.imread(str(path), 0), None) for path in templates]
    owners = np.concatenate([np.full(len(points), i) for i, (points, _) in enumerate(known)])
    places = floats([point.pt for points, _ in known for point in points])
    descriptors = np.concatenate([values for _, values in known])
    index = cv2.flann_Index(descriptors, {"algorithm": 1, "trees": 4})

    def search(path: Path) -> str | None:
        points, values = cv2.SIFT_create().detectAndCompute(cv2.imread(str(path), 0), None)
        if values is None:
            return None
        nearest, distances = index.knnSearch(values, 2, params={"checks": 32})
        good = np.flatnonzero(distances[:, 0] < 0.64 * distances[:, 1])
        best, most = None, 5
        for owner in set(owners[nearest[good, 0]]):
            own = good[owners[nearest[good, 0]] == owner]
            if len(own) >= 6:
                _, agree = cv2.findHomography(places[nearest[own, 0]], floats([points[i].pt for i in own]), cv2.RANSAC)
                if agree is not None and agree.sum() > most:
                    best, most = templates[owner].stem, agree.sum()
        return best

    cv2.setNumThreads(0)
    with ThreadPoolExecutor(cpu_count()) as pool:
        return list(pool.map(search, photos))


def speed(data: Path, work: Path) -> None:
    templates, photos = sorted(data.glob("landmarks/templates/*.jpg")), sorted(data.glob("landmarks/photos/*/*.jpg"))
    for template in templates:
        koalition("landmarks", "add", "--data-dir", work / "cartons", "--name", template.stem, template)
    start = time.monotonic()
    lines = koalition("landmarks", "find", "--data-dir", work / "cartons", *photos)
    middle = time.monotonic()
    theirs = baseline(templates, photos)
    seconds = middle - start, time.monotonic() - middle
    ours = [line["detections"][0]["name"] if line["detections"] else None for line in lines]
    for title, names, took in zip(("Koalition", "OpenCV"), (ours, theirs), seconds, strict=True):
        right = np.mean(
            [name == path.parent.name for name, path in zip(names, photos, strict=True) if path.parent.name != "none"]
        )
        print(f"{title}: {len(photos) / took:.0f} photographs a second, {100 * right:.1f}% right")
    print(f"ratio {seconds[1] / seconds[0]:.1f}")


def draw_signs() -> dict[str, Any]:
    def sign(ground: tuple[int, int, int], ink: tuple[int, int, int], *shapes: list[tuple[int, int]]) -> Any:
        picture = np.full((400, 400, 3), ground, np.uint8)
        for shape in shapes:
            cv2.fillPoly(picture, [np.array(shape, np.int32) * 40], ink)
        return cv2.resize(picture, (SIDE, SIDE), interpolation=cv2.INTER_AREA)

    white = (240, 240, 240)
    return {
        "arrow": sign((160, 70, 20), white, [(1, 4), (5, 4), (5, 2), (9, 5), (5, 8), (5, 6), (1, 6)]),
        "cross": sign((60, 130, 20), white, [(4, 1), (6, 1), (6, 9), (4, 9)], [(1, 4), (9, 4), (9, 6), (1, 6)]),
        "warning": sign((30, 210, 240), (25, 25, 25), [(5, 1), (9, 9), (1, 9)]),
        "tee": sign(white, (30, 30, 190), [(1, 1), (9, 1), (9, 3), (6, 3), (6, 9), (4, 9), (4, 3), (1, 3)]),
    }


def paste(sign: Any, scene: Any, rng: Any, hide: bool) -> tuple[Any, Any]:
    """At half to twice its size, up to 30 degrees aside, in other light, and with a quarter hidden."""
    half, aside = SIDE / 2 * 2 ** rng.uniform(-1, 1), np.radians(rng.uniform(-30, 30))
    unit = floats([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    centre = [rng.uniform(1.1 * half, side - 1.1 * half) for side in scene.shape[1::-1]]
    corners = unit * (half * np.cos(aside), half) / (1 + unit[:, :1] * half * np.sin(aside) / 400) + centre
    large = cv2.resize(sign, None, fx=4, fy=4) * rng.uniform(0.65, 1.05)
    layer = np.dstack([large, np.ones(large.shape[:2])]).astype(np.float32)
    if hide:  # By a piece of the room, over one corner or along one side.
        height, width = (2 * SIDE, 2 * SIDE) if rng.random() < 0.5 else (SIDE, 4 * SIDE)
        np.rot90(layer, rng.integers(4))[:height, :width, :3] = cv2.resize(scene[:60, :60], (width, height))
    warp = cv2.getPerspectiveTransform((unit + 1) * 2 * SIDE, floats(corners * 2))
    layer = cv2.warpPerspective(layer, warp, (2 * scene.shape[1], 2 * scene.shape[0]))
    layer = cv2.resize(layer, scene.shape[1::-1], interpolation=cv2.INTER_AREA)
    return scene * (1 - layer[..., 3:]) + layer[..., :3] + rng.normal(0, 2, scene.shape), corners


def signs(data: Path, work: Path, seed: int) -> None:
    rng, drawn = np.random.default_rng(seed), draw_signs()
    for name, sign in drawn.items():
        cv2.imwrite(str(work / f"{name}.png"), sign)
        koalition(
            "landmarks",
            "add",
            "--data-dir",
            work / "signs",
            "--name",
            name,
            f"--box=0,0,{SIDE},{SIDE}",
            work / f"{name}.png",
        )
    scenes = rng.permutation(sorted(data.glob("places/*/test/*/*.jpg")))
    for method, count, hide in (("default", 400, True), ("svalr", 40, True), ("svalr", 40, False)):
        paths, truths = [], []
        for i, scene in enumerate(scenes[:count]):
            name = list(drawn)[i % len(drawn)]
            picture, corners = paste(drawn[name], cv2.imread(str(scene)), rng, hide)
            paths.append(work / f"pasted{i}.jpg")
            cv2.imwrite(str(paths[-1]), picture)
            truths.append((name, corners))
        ask: list[str | Path] = ["landmarks", "find", "--data-dir", work / "signs", "--method", method]
        start = time.monotonic()
        lines = koalition(*ask, *paths)
        seconds = time.monotonic() - start
        hits = [
            [found["name"] == name and miss(found, corners) < np.ptp(corners[:, 1]) / 4 for found in line["detections"]]
            for line, (name, corners) in zip(lines, truths, strict=True)
        ]
        empty = koalition(*ask, *scenes[count : 2 * count])
        astray = [
            any(found["name"] != name or miss(found, corners) > np.ptp(corners[:, 1]) for found in line["detections"])
            for line, (name, corners) in zip(lines, truths, strict=True)
        ]
        false = sum(astray) + sum(bool(line["detections"]) for line in empty)
        print(
            f"{method}, {'a quarter' if hide else 'nothing'} hidden:",
            f"{100 * np.mean([any(each) for each in hits]):.1f}% found,",
            f"false finds in {50 * false / count:.1f}% of frames",
        )
    start = time.monotonic()
    full = koalition("landmarks", "find", "--data-dir", work / "signs", "--method", "svalr-full", *paths)
    same = sum(
        [a["name"] for a in x["detections"]] == [b["name"] for b in y["detections"]]
        for x, y in zip(lines, full, strict=True)
    )
    print(
        f"pre-attention: {(time.monotonic() - start) / seconds:.1f} times as fast,",
        f"with the same finds in {same} of {len(paths)} frames",
    )


def miss(found: Any, corners: Any) -> float:
    return float(np.linalg.norm(np.reshape(found["corners"], (4, 2)) - corners, axis=1).max())


def pairs(data: Path, work: Path) -> None:
    within = 0
    for scene in sorted(path for path in (data / "pairs").iterdir() if path.is_dir()):
        height, width = cv2.imread(str(scene / "img1.png")).shape[:2]
        koalition(
            "landmarks",
            "add",
            "--data-dir",
            work / scene.name,
            "--name",
            "it",
            f"--box=0,0,{width},{height}",
            scene / "img1.png",
        )
        misses = []
        for n in range(2, 7):
            stored = cv2.FileStorage(str(scene / f"H1to{n}p.xml"), cv2.FILE_STORAGE_READ)
            corners = floats([[(0, 0), (width, 0), (width, height), (0, height)]]) - 0.5
            truth = cv2.perspectiveTransform(corners, stored.getFirstTopLevelNode().mat())[0]
            found = koalition("landmarks", "find", "--data-dir", work / scene.name, scene / f"img{n}.png")[0][
                "detections"
            ]
            misses.append(miss(found[0], truth) if found else np.inf)
        within += sum(each <= 5 for each in misses)
        print(f"{scene.name}, the worst corner in pixels:", *(f"{each:.1f}" for each in misses))
    print(f"{within} pairs within 5 pixels")


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit("usage: landmarks.py DATA speed|pairs|signs [SEED]")
    with tempfile.TemporaryDirectory() as work:
        if sys.argv[2] == "signs":
            signs(Path(sys.argv[1]), Path(work), int(sys.argv[3]) if sys.argv[3:] else 1)
        else:
            {"speed": speed, "pairs": pairs}[sys.argv[2]](Path(sys.argv[1]), Path(work))


if __name__ == "__main__":
    main()

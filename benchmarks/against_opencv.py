"""The parts of scripts/benchmark that time Koalition beside an alternative."""

import statistics
from collections import Counter
from pathlib import Path

import cv2
import faiss
import numpy as np
from baseline import Baseline, features
from bench import SHARED, Inputs, connect, median_ms, one_core, probe, seconds, serving, tell
from runs import koalition


def loop(inputs: Inputs) -> None:
    """One agent learns and names objects in three robots' recordings, one after another. Ours includes its start."""
    for task in ("cloth", "rooms"):
        compare_loops(inputs, task)


def compare_loops(inputs: Inputs, task: str) -> None:
    run = inputs.recordings(task)
    files = [file for robot in run.frames for file in sorted((run.folder / robot).iterdir())]
    labels = [label for robot in run.frames for label in run.frames[robot]]
    baseline = Baseline()
    with inputs.scratch() as work, one_core():
        (work / "all").mkdir()
        for i, file in enumerate(files):
            (work / f"all/{i}{file.suffix}").symlink_to(file)
        at = f"--data-dir={work}/ada"
        agent = ["agent", "--name=ada", at, f"--source={work}/all", "--exit-when-synced"]
        ours = seconds(lambda: koalition(*agent))
        usual = seconds(lambda: baseline.watch(files, labels))
        shown = {
            concept["id"]: Counter(
                labels[(each["first_frame"] + each["last_frame"]) // 2] for each in concept["sightings"]
            ).most_common(1)[0][0]
            for concept in koalition("concepts", "list", at)
        }
        answers = koalition("recognize", at, run.folder / "queries")
    known = {name: label for name, label in run.queries.items() if label in labels}
    named = {Path(line["image"]).name: shown.get((line["detections"] or [{}])[0].get("concept")) for line in answers}
    tell(
        f"The agent's loop on {task}",
        {
            "frames/s": len(files) / ours,
            "baseline": len(files) / usual,
            "ratio": usual / ours,
            "right %": 100 * statistics.mean([named[name] == label for name, label in known.items()]),
            "baseline right %": 100
            * statistics.mean(
                [baseline.recognize(features(run.folder / "queries" / name)) == label for name, label in known.items()]
            ),
        },
    )


def thousand(inputs: Inputs) -> None:
    """Recognising among 1,000 concepts and adding one more, through gRPC, with the same files for both."""
    library = inputs.library(1000)
    frames = sorted((inputs.pictures / "frames").iterdir())
    baseline = Baseline()
    baseline.add([(file.stem.split("-")[0], features(file)) for file in frames])
    with inputs.scratch(library) as copy, one_core(), serving(f"--data-dir={copy}") as server:
        team, api = connect(server.address)
        for kind in ("queries", "cluttered"):
            files = sorted((inputs.pictures / kind).iterdir())
            ours = median_ms(lambda file: team.Recognize(api.RecognizeRequest(image=file.read_bytes())), files)
            usual = median_ms(lambda file: baseline.recognize(features(file)), files)
            right = statistics.mean([baseline.recognize(features(file)) == file.stem.split("-")[0] for file in files])
            own_right = probe("search", library, inputs.pictures / kind)[0]["indexed_right"]
            figures = {"ms": ours, "baseline": usual, "ratio": usual / ours, "right %": own_right}
            tell(f"Recognise {kind} among 1,000", figures | {"baseline right %": 100 * right})

        def views(number: int) -> list[Path]:
            return [file for file in frames if file.name.startswith(f"{number}-")]

        ours = median_ms(
            lambda n: team.TeachConcept(
                api.TeachConceptRequest(name=f"new {n}", images=map(Path.read_bytes, views(n)))
            ),
            range(9),
        )
        usual = median_ms(lambda n: baseline.add([("new", features(file)) for file in views(n)]), range(3))
        tell("Teach one object to 1,000 from its pictures", {"ms": ours, "baseline": usual, "ratio": usual / ours})
    described = [("new", features(file)) for file in views(0)]
    with inputs.scratch(library) as copy, one_core():
        figures = probe("add", copy)[0]
        usual = median_ms(lambda _: baseline.add(described), range(3))
    tell("Add one object to 1,000 from its features", figures | {"baseline": usual, "ratio": usual / figures["ms"]})


def nearest(inputs: Inputs) -> None:
    """The exact two nearest of 100,000 real SIFT descriptors to each of 300 others, on one thread."""
    found = [features(file)[1] for file in sorted(SHARED.glob("data/landmarks/photos/**/*.jpg"))[:400]]
    rows, queries = np.vstack(found[:-9])[:100_000], np.vstack(found[-9:])[:300]
    index = faiss.IndexFlatL2(128)
    index.add(rows)
    with inputs.scratch() as work, one_core():
        queries.astype("u1").tofile(work / "queries")
        rows.astype("u1").tofile(work / "rows")
        ours = probe("nearest", work / "queries", work / "rows")[0]
        brute = median_ms(lambda _: cv2.BFMatcher().knnMatch(queries, rows, k=2), range(3))
        flat = median_ms(lambda _: index.search(queries, 2), range(5))
    if len(rows) < 100_000 or abs(np.sqrt(index.search(queries, 2)[0]).sum() / ours["sum"] - 1) > 1e-4:
        raise SystemExit("the searches disagree, or there are too few descriptors")
    figures = {"ms": ours["ms"], "BFMatcher": brute, "Faiss": flat}
    tell("Exact two nearest", figures | {"ratio to BFMatcher": brute / ours["ms"], "ratio to Faiss": flat / ours["ms"]})

"""The parts of scripts/benchmark that time Koalition by itself, as its library, history and team grow."""

import functools
import http.client
import os
import signal
import subprocess
import time
from pathlib import Path
from typing import Any

import cv2
from bench import SHARED, Inputs, Server, connect, median_ms, one_core, postgres, probe, seconds, serving, tell
from harness import PROGRAM, wait_for
from matplotlib import pyplot
from runs import koalition

SIZES = [100, 1000, 10_000]
HISTORY = [10_000, 30_000, 100_000, 300_000, 1_000_000]


def time_at_size(inputs: Inputs, size: int) -> dict[str, float]:
    library = inputs.library(size)
    inputs.library(1000)
    queries = sorted((inputs.pictures / "queries").glob("*" if size > 100 else "??-*"))
    cluttered = sorted((inputs.pictures / "cluttered").iterdir())
    with serving(f"--data-dir={library}") as server:
        team, api = connect(server.address)

        def recognize(file: Path) -> None:
            team.Recognize(api.RecognizeRequest(image=file.read_bytes()))

        def teach(file: Path) -> None:
            taught.append(team.TeachConcept(api.TeachConceptRequest(name=file.stem, images=[file.read_bytes()])).id)

        recognize(queries[0])
        taught: list[str] = []
        figures = {"restart": 1000 * (time.perf_counter() - server.started)}
        figures["recognise"] = median_ms(recognize, queries)
        figures["recognise in clutter"] = median_ms(recognize, cluttered)
        figures["list a page"] = median_ms(lambda _: team.ListConcepts(api.ListConceptsRequest(page_size=48)), range(9))
        figures["add"] = median_ms(teach, queries[:9])
        figures["search names"] = median_ms(lambda _: team.ListConcepts(api.ListConceptsRequest(name="zz")), range(9))
        figures["forget"] = median_ms(
            lambda each: team.ForgetConcept(api.ForgetConceptRequest(concept_id=each)), taught
        )
    return figures


def curves(inputs: Inputs) -> None:
    """Each operation at three sizes of library, and a coordinator over a million sightings, drawn in scale.png."""
    by_size = [time_at_size(inputs, size) for size in SIZES]
    for size, figures in zip(SIZES, by_size, strict=True):
        tell(f"Milliseconds with {size} concepts", figures)
    with inputs.scratch() as work:
        stages = probe("replay", work / "hub", *HISTORY)
    for stage in stages:
        tell("Replay", stage)
    figure, (left, right) = pyplot.subplots(1, 2, figsize=(10, 4), layout="constrained")
    for name in by_size[0]:
        left.loglog(SIZES, [figures[name] for figures in by_size], "o-", label=name)
    labels = {
        "disk_mb": "disk, MB",
        "memory_mb": "memory, MB",
        "records_mb": "records to fetch, MB",
        "judge_views_ms": "judge views, ms",
        "judge_ms": "judge any, ms",
    }
    for name, label in labels.items():
        right.loglog(HISTORY, [stage[name] for stage in stages], "o-", label=label)
    left.set(xlabel="Concepts", ylabel="Milliseconds, through gRPC")
    right.set(xlabel="Sightings of 200 objects")
    for axes in (left, right):
        axes.legend(fontsize="small", loc="upper left", bbox_to_anchor=(0, -0.17), ncols=3, frameon=False)
    figure.savefig(inputs.work / "scale.png")


def accuracy(inputs: Inputs) -> None:
    """Among 10,000 concepts, beside a search that leaves nothing out."""
    tell("Among 10,000", probe("search", inputs.library(10_000), inputs.pictures / "queries")[0])


def sharing(inputs: Inputs) -> None:
    for views in (6, 12):
        with inputs.scratch() as work:
            tell(
                f"From a sighting of {views} views until another robot knows it", probe("latency", work, views, 200)[0]
            )


def swarm(inputs: Inputs) -> None:
    library = inputs.library(1000)
    with inputs.scratch(library) as copy, serving(f"--data-dir={copy}") as server:
        before = server.cpu_seconds()
        figures = probe("swarm", library, server.address, 200, 40, inputs.pictures / "queries")[0]
        tell("200 agents", figures | {"server CPU s": server.cpu_seconds() - before})


def cluster(inputs: Inputs) -> None:
    """The swarm on two servers that share PostgreSQL, and how long the lead takes to pass."""
    library = inputs.library(1000)
    with postgres() as url:
        koalition("restore", "--database", url, library)
        with serving(f"--database={url}") as first, serving(f"--database={url}") as second:
            both = f"{first.address},{second.address}"
            for count in (50, 100, 200):
                before = first.cpu_seconds() + second.cpu_seconds()
                figures = probe("swarm", library, both, count, 20, inputs.pictures / "queries")[0]
                spent = first.cpu_seconds() + second.cpu_seconds() - before
                tell(f"{count} agents on two servers", figures | {"servers' CPU s": spent})

            def leads(server: Server) -> bool:
                team, api = connect(server.address)
                return bool(team.GetStatus(api.GetStatusRequest()).nodes[0].leads)

            for fault in (signal.SIGSTOP, signal.SIGKILL):
                leader, follower = (first, second) if leads(first) else (second, first)
                os.kill(leader.pid, fault)
                wait_for(f"Another leads, from {fault.name}", functools.partial(leads, follower))
                os.kill(leader.pid, signal.SIGCONT)
                time.sleep(2)


def robot(inputs: Inputs) -> None:
    """An agent with objects, places and landmarks, on one core, with the `rooms` recordings enlarged to 640x480."""
    run = inputs.recordings("rooms")
    with inputs.scratch() as work:
        (work / "frames").mkdir()
        (work / "still").mkdir()
        files = sorted((run.folder / "ada").iterdir())
        for i, file in enumerate(files):
            cv2.imwrite(
                f"{work}/frames/{i}.jpg", cv2.resize(cv2.imread(str(file)), (640, 480), interpolation=cv2.INTER_CUBIC)
            )
        (work / "still/0.jpg").symlink_to(work / "frames/0.jpg")
        agent = ["agent", "--name=ada", f"--data-dir={work}/ada", "--exit-when-synced", "--fps=30"]
        with serving(f"--data-dir={inputs.taught()}") as server:
            joining = seconds(lambda: koalition(*agent, f"--source={work}/still", "--server", server.address))
        with one_core():
            start = time.perf_counter()
            # The kernel's peak for a child would include this process's own memory.
            process = subprocess.Popen([PROGRAM, *agent, f"--source={work}/frames"], stdout=subprocess.DEVNULL)
            peak = 0
            while process.poll() is None:
                status = Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")
                peak = int(status[1].split()[0]) if len(status) > 1 else peak
                time.sleep(0.02)
            rate = len(files) / (time.perf_counter() - start)
        if process.returncode:
            raise SystemExit("the agent failed")
        tell("A whole agent", {"frames/s": rate, "peak MB": peak * 1024 / 1e6, "seconds to join": joining})


def interfaces(inputs: Inputs) -> None:
    """Each feature by the command line, gRPC and HTTP, with 1,000 concepts, on small and 12-megapixel pictures."""
    small = {
        "recognize": sorted((inputs.recordings("cloth").folder / "queries").iterdir())[0],
        "places classify": sorted(SHARED.glob("data/places/tower/test/*/*.jpg"))[0],
        "landmarks find": sorted(SHARED.glob("data/landmarks/photos/**/*.jpg"))[0],
    }
    with inputs.scratch() as work, serving(f"--data-dir={inputs.taught()}") as server:
        team, api = connect(server.address)
        web = http.client.HTTPConnection(server.url.removeprefix("http://"))
        calls: dict[str, Any] = {
            "recognize": lambda data: team.Recognize(api.RecognizeRequest(image=data)),
            "places classify": lambda data: team.ClassifyPlace(api.ClassifyPlaceRequest(sample={"image": data})),
            "landmarks find": lambda data: team.FindLandmarks(api.FindLandmarksRequest(image=data)),
            "status": lambda _: team.GetStatus(api.GetStatusRequest()),
            "models list": lambda _: team.ListModels(api.ListModelsRequest()),
        }

        def fetch(path: str, data: bytes | None) -> None:
            web.request("POST" if data else "GET", path, data)
            if (response := web.getresponse()).status != 200 or not response.read():
                raise SystemExit(f"{path} failed")

        def measure(command: str, file: Path | None) -> None:
            data = file.read_bytes() if file else None
            path = "/v1/" + command.replace(" list", "").replace(" ", "/")
            web.close()
            figures = {
                "HTTP": median_ms(lambda _: fetch(path, data), range(7)),
                "gRPC": median_ms(lambda _: calls[command](data), range(7)),
                "command": median_ms(
                    lambda _: koalition(*command.split(), *filter(None, [file]), "--server", server.address), range(3)
                ),
            }
            tell(f"Milliseconds for {command}" + (f", {len(data) // 1000} kB" if data else ""), figures)

        for command in calls:
            measure(command, small.get(command))
            if command in small:
                cv2.imwrite(f"{work}/large.jpg", cv2.resize(cv2.imread(str(small[command])), (4000, 3000)))
                measure(command, work / "large.jpg")

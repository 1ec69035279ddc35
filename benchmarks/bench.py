"""What the parts of scripts/benchmark share: their inputs, running servers, and timing."""

import contextlib
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from harness import PROGRAM, ROOT, Running, run
from runs import Run, koalition, load

SHARED = ROOT.parent / "shared"
Item = TypeVar("Item")


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_ms(work: Callable[[Item], object], items: Iterable[Item]) -> float:
    return 1000 * statistics.median(seconds(lambda item=item: work(item)) for item in items)  # type: ignore[misc]


def probe(*arguments: object) -> list[dict[str, float]]:
    return [json.loads(line) for line in run(ROOT / "build/benchmarks/probes", *map(str, arguments)).splitlines()]


def tell(what: str, figures: dict[str, float]) -> None:
    print(
        f"{what}: " + ", ".join(f"{name} {value:.{3 if value < 1 else 1}f}" for name, value in figures.items()),
        flush=True,
    )


@contextlib.contextmanager
def one_core() -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


@dataclass
class Server:
    address: str
    url: str
    started: float
    pid: int

    def cpu_seconds(self) -> float:
        return sum(map(int, Path(f"/proc/{self.pid}/stat").read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")


@contextlib.contextmanager
def serving(store: str) -> Iterator[Server]:
    started = time.perf_counter()
    with Running(PROGRAM, "server", store, "--listen=127.0.0.1:0", "--http=127.0.0.1:0") as server:
        yield Server(server.says("listening"), server.says("dashboard"), started, server.pid)


@contextlib.contextmanager
def postgres() -> Iterator[str]:
    """A server of its own, with Debian's default settings and no network. Gives its URL."""
    user = ["runuser", "-u", "postgres", "--"] if os.geteuid() == 0 else []
    programs = Path(run("pg_config", "--bindir").strip())
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        control = [*user, f"{programs}/pg_ctl", "-D", f"{folder}/data"]
        run(*control, "initdb", "-o", "--auth=trust --username=koalition")
        run(*control, "start", "-l", f"{folder}/log", "-o", f"-c listen_addresses= -k {folder}")
        try:
            yield f"postgresql://koalition@/postgres?host={folder}"
        finally:
            run(*control, "stop", "-m", "immediate")


class Inputs:
    """Makes each input once, in a folder that later runs use again."""

    def __init__(self, work: Path) -> None:
        self.work = work
        self.pictures = work / "pictures"
        run(ROOT / "examples/make-stubs", work / "stubs")
        sys.path += [str(work / "stubs"), str(ROOT / "examples")]

    def made(self, name: str, make: Callable[[Path], object]) -> Path:
        if not (self.work / name).exists():
            shutil.rmtree(self.work / f"{name}.part", ignore_errors=True)
            make(self.work / f"{name}.part")
            (self.work / f"{name}.part").rename(self.work / name)
        return self.work / name

    def recordings(self, task: str) -> Run:
        """Of a seed that nothing was tuned on."""
        scorecard = [f"{SHARED}/scorecard/scorecard", task, f"--binary={PROGRAM}", "--seed=71", "--keep"]
        return load(self.made(task, lambda folder: run(*scorecard, folder)))[0]

    def library(self, count: int) -> Path:
        def make(folder: Path) -> None:
            if count > 100:
                shutil.copytree(self.library(count // 10), folder)
            probe("library", folder, count, self.pictures if count <= 1000 else "")

        return self.made(f"library{count}", make)

    def taught(self) -> Path:
        """1,000 concepts, four places and 30 landmarks."""

        def make(folder: Path) -> None:
            shutil.copytree(self.library(1000), folder)
            koalition("places", "train", SHARED / "data/places/tower/train", "--data-dir", folder)
            for carton in sorted(SHARED.glob("data/landmarks/templates/*.jpg")):
                koalition("landmarks", "add", "--name", carton.stem, carton, "--data-dir", folder)

        return self.made("taught", make)

    @contextlib.contextmanager
    def scratch(self, source: Path | None = None) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(dir=self.work) as folder:
            if source:
                shutil.copytree(source, folder, dirs_exist_ok=True)
                subprocess.run(["sync"], check=True)
            yield Path(folder)


def connect(address: str) -> tuple[Any, Any]:
    """A stub, and the module of its messages."""
    from channel import connect
    from koalition.v1 import api_pb2, api_pb2_grpc

    return api_pb2_grpc.KoalitionStub(connect(address)), api_pb2

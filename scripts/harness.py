"""What the test scripts share: processes, waiting, and Docker images. Run, it names a clean Debian image."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = ROOT / "build" / "koalition"


def run(*command: str | Path, stdin: str | None = None) -> str:
    result = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
    if result.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))} failed: {(result.stdout + result.stderr)[-3000:]}")
    return result.stdout


def works(*command: str) -> bool:
    return bool(shutil.which(command[0])) and subprocess.run(command, capture_output=True, check=False).returncode == 0


def base_image() -> str:
    official, own = "debian:bookworm-slim", "koalition-debootstrap"
    for image in (official, own):
        if works("docker", "image", "inspect", image):
            return image
    if works("timeout", "120", "docker", "pull", official):
        return official
    print("No image can be pulled, so debootstrap makes one", file=sys.stderr)
    with tempfile.TemporaryDirectory() as scratch:
        run("debootstrap", "--variant=minbase", "bookworm", f"{scratch}/root")
        run("tar", "-C", f"{scratch}/root", "--exclude=*.deb", "-cf", f"{scratch}/root.tar", ".")
        run("docker", "import", f"{scratch}/root.tar", own)
    return own


def wait_for(what: str, condition: Callable[[], bool], limit_seconds: float = 180) -> None:
    start, problem = time.monotonic(), ""
    while time.monotonic() < start + limit_seconds:
        try:
            if condition():
                print(f"{what}: after {time.monotonic() - start:.1f} s", flush=True)
                return
        except RuntimeError as error:  # A node that is still starting.
            problem = str(error)
        time.sleep(0.2)
    raise RuntimeError(f"not within {limit_seconds} s: {what}. {problem}")


def expect(text: str, part: str) -> None:
    if part not in text:
        raise RuntimeError(f"no {part!r} in {text!r}")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


class Running(subprocess.Popen[str]):
    """A process whose output is kept, and which is stopped at the end of its `with`."""

    def __init__(self, *command: str | Path) -> None:
        self.log = tempfile.NamedTemporaryFile("r")
        with open(self.log.name, "w") as output:
            super().__init__(command, stdout=output, stderr=output, text=True)

    def __exit__(self, *_: Any) -> None:
        self.terminate()
        self.wait()

    def said(self) -> str:
        return Path(self.log.name).read_text()

    def says(self, text: str) -> str:
        """Waits for a line that has the text, and returns its last word."""
        deadline = time.monotonic() + 180
        while not (lines := [line for line in self.said().splitlines() if text in line]):
            if time.monotonic() > deadline or (self.poll() is not None and text not in self.said()):
                raise RuntimeError(f"{self.args!r} did not say {text!r}, but: {self.said()[-3000:]}")
            time.sleep(0.05)
        return lines[0].split()[-1]


def has_docker() -> bool:
    return works("docker", "info") and os.geteuid() == 0


def build_image(tag: str, *steps: str) -> None:
    """The Dockerfile's runtime stage, then the given steps, then build/koalition."""
    run(*docker_build(), "--target=runtime", "-t", "koalition-runtime")
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copy(PROGRAM, scratch)
        lines = ["FROM koalition-runtime", *steps, "COPY koalition /usr/local/bin/"]
        Path(scratch, "Dockerfile").write_text("\n".join(lines))
        run("docker", "build", "--network=host", "-t", tag, scratch)


def docker_build() -> list[str | Path]:
    return [
        "docker",
        "build",
        "--network=host",
        f"--build-arg=BASE_IMAGE={base_image()}",
        "-f",
        ROOT / "deploy/Dockerfile",
        ROOT,
    ]


@contextlib.contextmanager
def private_network() -> Iterator[str]:
    """A Docker network with no way out. Its containers go with it."""
    name = f"koalitiontest{os.getpid()}"
    # `--internal` would drop multicast. With no address on the bridge, not even this machine is on it.
    run("docker", "network", "create", "-o", "com.docker.network.bridge.inhibit_ipv4=true", name)
    try:
        yield name
    finally:
        for container in run("docker", "ps", "-aq", f"--filter=network={name}").split():
            run("docker", "rm", "-f", container)
        run("docker", "network", "rm", name)


if __name__ == "__main__":
    print(base_image())

"""Background processes on loopback, stopped by their process id."""

import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

import requests

HOST = "127.0.0.1"
PATIENCE_SECONDS = 180


def free_ports(count: int) -> list[int]:
    with ExitStack() as held:
        return [held.enter_context(socket.create_server((HOST, 0))).getsockname()[1] for _ in range(count)]


def answers(url: str) -> bool:
    try:
        return requests.get(url, timeout=5).status_code < HTTPStatus.INTERNAL_SERVER_ERROR
    except requests.RequestException:
        return False


@dataclass(frozen=True)
class Process:
    handle: subprocess.Popen[bytes]
    log: Path

    def wait_until(self, what: str, done: Callable[[], bool]) -> None:
        """Polls, as none of these programs gives a signal, and fails with the log if the process dies."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not done():
            if self.handle.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"gave up waiting until {what}; {self.log} ends:\n{self.log.read_text()[-3000:]}")
            time.sleep(0.05)


@contextmanager
def running(command: Sequence[str], log: Path, env: Mapping[str, str] | None = None) -> Iterator[Process]:
    with log.open("wb") as output:
        handle = subprocess.Popen(command, stdout=output, stderr=output, env=env, cwd=log.parent)
    try:
        yield Process(handle, log)
    finally:
        handle.kill()  # all state is in a temporary folder, so a clean stop would only be slower
        handle.wait()

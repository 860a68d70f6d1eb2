"""What stands between a program and the files it has stored: servers, the relay, a slow backend."""

import contextlib
import os
import subprocess
import threading
import time
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from servers import SERVERS, Server, Target
from servers.webdav import Nginx
from support import REPOSITORY, free_port

BUILD = REPOSITORY / "build-bench"
MEMORY = "/dev/shm"


@dataclass(frozen=True)
class Link:
    round_trip_ms: int
    megabits: int = 1000


@dataclass
class Traffic:
    """Filled in when the relay ends. It can read only plain HTTP."""

    requests: int = 0
    in_flight: list[int] = field(default_factory=list)


@contextlib.contextmanager
def relayed(target: Target, link: Link | None, port: int) -> Iterator[Traffic]:
    """Meanwhile the target's address leads through a relay on that port."""
    traffic = Traffic()
    if link is None:
        yield traffic
        return
    direct = target.port
    arguments = [port, direct, link.round_trip_ms, link.megabits * 125_000]
    command = [str(word) for word in (BUILD / "bench/relay", *arguments)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as relay:
        assert relay.stdout
        relay.stdout.readline()
        target.port = port
        try:
            yield traffic
        finally:
            target.port = direct
        traffic.requests, *traffic.in_flight = map(int, relay.communicate()[0].split())


@contextlib.contextmanager
def few_workers(target: Target, workers: int) -> Iterator[None]:
    """Meanwhile each request waits for one of that many workers, and takes it 100 ms."""
    free = threading.Semaphore(workers)

    def work(request: Any) -> Any:
        with free:
            time.sleep(0.1)
            return request.forward()

    with target.proxied() as proxy:
        proxy.on(work, times=None)
        yield


class Bench:
    """A running server that stores into memory, and counts requests if it is nginx."""

    def __init__(self, name: str, cleanup: contextlib.ExitStack) -> None:
        self.server: Server = SERVERS[name](MEMORY)
        self.relay_port: int = free_port()
        self._status_port: int | None = None
        self._status_requests = 0
        if isinstance(self.server, Nginx):
            self._status_port = free_port()
            status = f"listen 127.0.0.1:{self._status_port}; auth_basic off; stub_status;"
            self.server.settings += f"server {{ {status} }}"
            # By default nginx ends an HTTP/2 connection after 1,000, which fails rclone's requests.
            self.server.settings += "keepalive_requests 1000000;"
            self.server.settings += "ssl_protocols TLSv1.3;"
        cleanup.enter_context(self.server)

    def count_requests(self) -> int:
        if self._status_port is None:
            return 0
        self._status_requests += 1
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"http://127.0.0.1:{self._status_port}/") as reply:
            return int(reply.read().splitlines()[2].split()[2]) - self._status_requests


def busy_cores() -> float:
    """How much else the machine is doing."""

    def idle_ticks() -> int:
        with open("/proc/stat") as stat:
            return sum(map(int, stat.readline().split()[4:6]))

    span = 0.3
    before = idle_ticks()
    time.sleep(span)
    return (os.cpu_count() or 1) - (idle_ticks() - before) / os.sysconf("SC_CLK_TCK") / span

"""Times one contender at one row, and checks what it has stored."""

import contextlib
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from rows import Command, Contender, Row
from servers import Target
from stage import BUILD, Bench, busy_cores, few_workers, relayed
from support import assert_same_tree, files_of, private_environment, under

TIMEOUT = 300


@dataclass
class Figures:
    seconds: float = 0
    cpu_seconds: float = 0
    peak_mb: float = 0
    requests_an_item: float = 0
    in_flight: float = 0  # the median of the run's second half
    median_arrival: float = 0
    other_load: float = 0


def environment(home: Path, target: Target) -> dict[str, str]:
    env: dict[str, str] = private_environment(home) | target.env
    # These are there to help the tests.
    for name in ("G_DEBUG", "G_SLICE", "HOIST_BACKOFF_MS"):
        env.pop(name, None)
    return env | {"AWS_EC2_METADATA_DISABLED": "true"}


def run_timed(command: Command, env: dict[str, str], figures: Figures) -> None:
    # A child of this process would start out with this process's peak memory.
    with tempfile.NamedTemporaryFile("r") as usage:
        timed = [
            "/usr/bin/time",
            "-o",
            usage.name,
            "-f",
            "%U %S %M",
            "timeout",
            "--foreground",
            str(TIMEOUT),
        ]
        started = time.perf_counter()
        subprocess.run([*timed, *command], env=env, stdout=subprocess.DEVNULL, check=True)
        figures.seconds += time.perf_counter() - started
        user, system, kibibytes = map(float, usage.read().split())
    figures.cpu_seconds += user + system
    figures.peak_mb = max(figures.peak_mb, kibibytes * 1024 / 1e6)


def measure(
    row: Row, contender: Contender, bench: Bench, source: Path, tree: dict[str, object]
) -> Figures:
    figures = Figures()
    target = bench.server.target()
    # On disk, so that the journal pays for its writes.
    with tempfile.TemporaryDirectory(dir=BUILD) as home, contextlib.ExitStack() as backend:
        if row.workers:
            backend.enter_context(few_workers(target, row.workers))
        if contender.before:
            with relayed(target, row.link, bench.relay_port):
                for command in contender.before(source, target):
                    env = environment(Path(home), target)
                    subprocess.run(command, env=env, stdout=subprocess.DEVNULL, timeout=TIMEOUT)

        figures.other_load = busy_cores()
        earlier_requests = bench.count_requests()
        with relayed(target, row.link, bench.relay_port) as traffic:
            commands = contender.commands(source, target)
            env = environment(Path(home), target) | contender.env
            started = time.time()
            for command in commands:
                run_timed(command, env, figures)

    requests = bench.count_requests() - earlier_requests or traffic.requests
    figures.requests_an_item = requests / (len(tree) + 1)
    figures.in_flight = statistics.median(traffic.in_flight[len(traffic.in_flight) // 2 :] or [0])
    if type(target) is Target:
        files = (target.path / source.name / path for path in files_of(tree))
        figures.median_arrival = statistics.median(f.stat().st_ctime for f in files) - started

    assert_same_tree(files_of(target.read()), files_of(under(source.name, tree)))
    target.remove()
    return figures

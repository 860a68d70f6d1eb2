"""Measures the real window with a very long queue, and against the command line."""

import argparse
import contextlib
import os
import re
import statistics
import struct
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from servers import SERVERS, Server, Target
from stage import MEMORY, busy_cores
from support import Hoist, built_program, make_tree, random_tree, read_tree, under
from support.accessible import Node, call
from support.app import APP_ID, APP_PATH, App
from support.dialogs import save
from support.window import Desktop

PATIENCE = 900
PHASE_SECONDS = 3
GROWTH_RUNS = 5
TEST_AIDS = ("G_DEBUG", "G_SLICE", "HOIST_BACKOFF_MS")
QUEUES = ("Ready", "Running", "Completed", "Failed")
HEADER = """\
| While | Seconds | Turns | 99%, ms | Longest, ms | CPU 99%, ms | CPU longest, ms | Main thread busy |
|---|--:|--:|--:|--:|--:|--:|--:|"""


def deep_folder(number: int) -> Path:
    """Ten files a folder, and each folder holds two more: 100,000 files lie 14 levels deep."""
    return Path(*f"{number // 10 + 1:b}"[1:])


SHAPES: dict[str, Callable[[int], Path]] = {"flat": lambda _: Path(), "deep": deep_folder}


def make_links(root: Path, files: int, folder_of: Callable[[int], Path]) -> None:
    """Hard links, as a million real files would take gigabytes."""
    for number in range(files):
        path = root / folder_of(number) / f"IMG_{number:07}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        if number % 10_000 == 0:
            original = path
            original.write_bytes(os.urandom(2000))
        else:
            path.hardlink_to(original)


@contextlib.contextmanager
def session(target: Target) -> Iterator[Desktop]:
    with tempfile.TemporaryDirectory() as home, Hoist(home) as hoist:
        for name in TEST_AIDS:
            del hoist.env[name]
        with Desktop(hoist) as desktop:
            save(desktop, "Server", url=target.dest)
            yield desktop


def outside_lists(node: Node) -> Iterator[Node]:
    """GTK reports every change in a list once that has been read, which a screen reader pays for."""
    yield node
    for child in node.children:
        if child.role != "list":
            yield from outside_lists(child)


class Window:
    """Asks little over the accessibility bus, since answering is main-thread work too."""

    def __init__(self, desktop: Desktop, probed: bool = True) -> None:
        self.turns = desktop.hoist.home / "turns"
        probe = built_program("hoist").parents[2] / "bench/libloop-probe.so"
        env = {"LD_PRELOAD": probe, "LOOP_PROBE": self.turns}
        self.app: App = desktop.launch(env=env if probed else None)
        self._controls: dict[str, Node] = {}

    def open(self, folder: Path) -> None:
        method = "org.freedesktop.Application.Open"
        call(self.app.desktop.bus, APP_ID, APP_PATH, method, "asa{sv}", [folder.as_uri()], {})

    def shown_queue(self) -> str:
        path, method = f"{APP_PATH}/window/1", "org.gtk.Actions.Describe"
        _enabled, _type, state = call(self.app.desktop.bus, APP_ID, path, method, "s", "queue")[0]
        return str(state[0])

    def control(self, start: str) -> Node:
        def look() -> Node | None:
            return next((n for n in outside_lists(self.app) if n.name.startswith(start)), None)

        if start not in self._controls:
            self._controls[start] = self.app.wait_for(look, start)
        return self._controls[start]

    def count(self, *queues: str) -> int:
        return sum(int(self.control(f"{queue}, ").name.split()[1]) for queue in queues)

    def wait_until(self, least: int, *queues: str) -> None:
        self.app.wait_for(lambda: self.count(*queues) >= least, f"{least} {queues}", PATIENCE)

    def memory(self) -> int:
        status = Path(f"/proc/{self.app.process.pid}/status").read_text()
        return int(re.findall(r"RssAnon:\s*(\d+)", status)[0]) * 1024

    @contextlib.contextmanager
    def phase(self, name: str) -> Iterator[None]:
        started = time.monotonic()
        yield
        seconds = time.monotonic() - started
        turns = [t for t in struct.iter_unpack("ddd", self.turns.read_bytes()) if t[0] >= started]
        cells = [name, f"{seconds:.1f}", str(len(turns))]
        for column in (1, 2):
            times = sorted(turn[column] * 1000 for turn in turns)
            cells += [f"{times[len(times) * 99 // 100]:.1f}", f"{times[-1]:.1f}"]
        print("|", " | ".join(cells), f"| {sum(t[2] for t in turns) / seconds:.0%} |", flush=True)

    def scroll(self) -> None:
        """With the wheel, then by dragging the scroll bar through the whole list and back."""
        xdotool, window = self.app.desktop.xdotool, self.app.window()
        width, height = self.app.size()
        xdotool("mousemove", "--window", window, width // 2, height - 100)
        xdotool("click", "--repeat", 60, "--delay", 25, 5)
        xdotool(
            "mousemove", "--window", window, width - 12, height - 30, "sleep", 0.2, "mousedown", 1
        )
        for y in range(height - 30, 200, -5):
            xdotool("mousemove", "--window", window, width - 12, y, "sleep", 0.02)
        xdotool("mouseup", 1)


def long_queue(target: Target, source: Path, files: int) -> None:
    with session(target) as desktop:
        window = Window(desktop)
        app = window.app
        window.control("They will be uploaded to Server")
        time.sleep(1)
        empty, dropped = window.memory(), time.time()
        print(HEADER)
        with window.phase("scanning"):
            window.open(source)
            window.wait_until(files, *QUEUES)
        notes = [f"Memory: {(window.memory() - empty) / files:.0f} bytes a file."]
        first = min(path.stat().st_ctime for path in target.path.rglob("*.jpg")) - dropped
        notes.append(f"The first file was stored {first * 1000:.0f} ms after the drop.")

        for key, queue in ((2, "Running"), (3, "Completed"), (1, "Ready")):
            with window.phase(f"uploading, {queue} shown"):
                app.keys(f"alt+{key}")
                time.sleep(PHASE_SECONDS)
        with window.phase("scrolling"):
            window.scroll()
        left = window.count("Ready")
        with window.phase("searching"):
            app.keys("ctrl+f")
            app.type("777")
            app.wait_for(lambda: 0 < window.count("Ready") < left / 100)
            time.sleep(1)
            app.keys("Escape")
            window.wait_until(files, *QUEUES)
        with window.phase("cancelling all"):
            window.control("Cancel All").activate()
            window.wait_until(files, "Completed", "Failed")
        app.keys("alt+4")
        with window.phase("retrying all"):
            app.keys("ctrl+r")
            app.wait_for(lambda: window.count("Failed") == 0, "the retry", PATIENCE)
        left = window.count("Ready")
        app.quit()

        started = time.monotonic()
        with window.phase("reopening"):
            window = Window(desktop)
            window.wait_until(1, "Ready")
            usable = time.monotonic() - started
            window.wait_until(left, *QUEUES)
        notes.append(f"Reopened, the window showed its first rows after {usable:.2f} s.")
        window.app.quit()
    print("", *notes, sep="\n")


def time_command_line(source: Path, target: Target) -> float:
    with tempfile.TemporaryDirectory() as home, Hoist(home) as hoist:
        for name in TEST_AIDS:
            del hoist.env[name]
        started = time.monotonic()
        hoist.run("upload", source, *target.args, "--quiet", timeout=PATIENCE)
        return time.monotonic() - started


def time_window(source: Path, target: Target) -> float:
    """From the drop until the window turns to Completed, as it does when the run is over. Looking
    for a widget over the accessibility bus meanwhile would take 3% of the two cores."""
    with session(target) as desktop:
        window = Window(desktop, probed=False)
        window.control("They will be uploaded to Server")
        started = time.monotonic()
        window.open(source)
        window.app.wait_for(lambda: window.shown_queue() == "completed", "the end", PATIENCE)
        seconds = time.monotonic() - started
        window.control("Upload Finished")
        return seconds


def time_both(server: Server, source: Path, window_first: bool) -> tuple[float, float]:
    """The command line's seconds and the window's. Checks what each has stored."""
    seconds = {}
    expected = under(source.name, read_tree(source))
    for timer in (time_command_line, time_window)[:: -1 if window_first else 1]:
        target = server.target()
        seconds[timer] = timer(source, target)
        target.assert_holds(expected)
        target.remove()
    return seconds[time_command_line], seconds[time_window]


def median_of(ratios: list[float]) -> str:
    return f"{statistics.median(ratios):.2f} ({', '.join(f'{ratio:.2f}' for ratio in ratios)})"


def against_command_line(server: Server, files: int, repeats: int) -> None:
    ratios = []
    for repeat in range(repeats):
        with tempfile.TemporaryDirectory(dir=MEMORY) as folder:
            source = make_tree(Path(folder, "drop"), random_tree(files, files // 100, seed=repeat))
            direct, windowed = time_both(server, source, window_first=repeat % 2 == 1)
        ratios.append(windowed / direct)
    print(f"Window over command line, {files} files: {median_of(ratios)}.")


def growth(server: Server, files: int, shapes: list[str]) -> None:
    print(f"\n| Seconds | Through | {files // 10} files | {files} files | Ratio |")
    print("|---|---|--:|--:|--:|")
    for shape in shapes:
        with tempfile.TemporaryDirectory(dir=MEMORY) as folder:
            sources = [Path(folder, "few"), Path(folder, "many")]
            make_links(sources[0], files // 10, SHAPES[shape])
            make_links(sources[1], files, SHAPES[shape])
            # The two sizes take turns, as the machine's speed drifts.
            runs = [
                [time_both(server, source, run % 2 == 1) for source in sources]
                for run in range(GROWTH_RUNS)
            ]
        for index, way in enumerate(("command line", "window")):
            few, many = (statistics.median(run[size][index] for run in runs) for size in (0, 1))
            ratios = [run[1][index] / run[0][index] for run in runs]
            print(f"| {shape} | {way} | {few:.2f} | {many:.2f} | {median_of(ratios)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--files", type=int, default=1_000_000, help="in the long queue; 0 skips it"
    )
    parser.add_argument("--per-folder", type=int, default=1000)
    parser.add_argument("--tree", type=Path, help="keep the long queue's files here for reuse")
    parser.add_argument("--repeats", type=int, default=7, help="of the comparison; 0 skips it")
    parser.add_argument(
        "--growth", type=int, default=100_000, help="files, timed against a tenth; 0 skips it"
    )
    parser.add_argument("--shape", choices=SHAPES, action="append", help="of the growing tree")
    args = parser.parse_args()

    print(f"Other load: {busy_cores():.1f} cores.\n")
    with tempfile.TemporaryDirectory() as folder:
        if args.files:
            source = (args.tree or Path(folder, "photos")).absolute()
            if not source.exists():
                make_links(source, args.files, lambda n: Path(f"roll {n // args.per_folder:04}"))
            with SERVERS["nginx"](MEMORY) as server:
                long_queue(server.target(), source, args.files)
    with SERVERS["nginx"](MEMORY) as server:
        if args.repeats:
            against_command_line(server, 20_000, args.repeats)
        if args.growth:
            growth(server, args.growth, args.shape or list(SHAPES))


if __name__ == "__main__":
    main()

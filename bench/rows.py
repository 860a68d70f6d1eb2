"""The work that is timed, and the programs that compete at it."""

import random
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from servers import Target
from stage import BUILD, Link
from support import FOLDER, find_program, make_tree, random_tree

KB, MB, GB = 10**3, 10**6, 10**9
HOIST = str(BUILD / "src/cli/hoist-cli")

Command = list[str]
Commands = Callable[[Path, Target], list[Command]]
Work = Callable[[Path], None]


def small_files(files: int, folders: int, max_size: int = 8 * KB) -> Work:
    def make(root: Path) -> None:
        make_tree(root, random_tree(files, folders, random.getrandbits(64), max_size))

    return make


def equal_files(files: int, size: int) -> Work:
    def make(root: Path) -> None:
        make_tree(root, {f"{number}.bin": random.randbytes(size) for number in range(files)})

    return make


def large_file(size: int, beside: Work | None = None) -> Work:
    def make(root: Path) -> None:
        root.mkdir()
        if beside:
            beside(root)
        # A prime length, so that no two parts are alike.
        block = random.randbytes(16_777_213)
        with open(root / "a-large.bin", "wb") as stream:
            for offset in range(0, size, len(block)):
                stream.write(block[: size - offset])

    return make


def hoist(options: str = "") -> Commands:
    return lambda source, target: [
        [HOIST, "upload", str(source), *map(str, target.args), "--quiet", *options.split()]
    ]


def batches_of_four(source: Path, target: Target) -> list[Command]:
    files = sorted(map(str, source.iterdir()))
    options = [*target.below(source.name).args, "--quiet", "--parallel", "4"]
    return [[HOIST, "upload", *files[i : i + 4], *options] for i in range(0, len(files), 4)]


def rclone(parallel: int | None = None) -> Commands:
    def commands(source: Path, target: Target) -> list[Command]:
        server = target.server
        command = [find_program("rclone"), "copy", str(source), f":webdav:{source.name}"]
        command += ["--webdav-url", target.dest, "--config", "/dev/null"]
        if parallel:
            command += [f"--transfers={parallel}", f"--checkers={parallel}"]
            command += ["--webdav-pacer-min-sleep=0"]
        if server.certificate:
            obscured = subprocess.check_output([command[0], "obscure", server.password], text=True)
            command += [f"--ca-cert={server.certificate.ca_file}", f"--webdav-user={server.user}"]
            command += [f"--webdav-pass={obscured.strip()}"]
        return [command]

    return commands


def s5cmd(options: str = "") -> Commands:
    return lambda source, target: [
        [find_program("s5cmd"), "--log=error", f"--endpoint-url={target.origin}", "cp"]
        + [*options.split(), str(source), f"{target.dest}/"]
    ]


@dataclass(frozen=True)
class Contender:
    name: str
    commands: Commands
    env: dict[str, str] = field(default_factory=dict)
    before: Commands | None = None  # not timed, and may fail
    once: bool = False  # too slow to repeat


@dataclass(frozen=True)
class Row:
    title: str
    server: str
    link: Link | None
    work: Work
    contenders: list[Contender]
    workers: int = 0


def twice(name: str, commands: Commands) -> Contender:
    return Contender(name, commands, before=commands)


def fixed(*numbers: int) -> list[Contender]:
    return [Contender(f"--parallel {n}", hoist(f"--parallel {n}")) for n in numbers]


def killed(limit: str) -> Commands:
    """An upload that gets about half way in its two seconds."""
    upload = hoist(f"--limit {limit}")
    return lambda *where: [["timeout", "--foreground", "-sKILL", "2", *upload(*where)[0]]]


def other_content(source: Path, target: Target) -> list[Command]:
    files = (path for path in source.rglob("*") if path.is_file())
    target.seed({str(path.relative_to(source.parent)): b"old" for path in files})
    return []


def only_folders(source: Path, target: Target) -> list[Command]:
    folders = (path for path in source.rglob("*") if path.is_dir())
    target.seed({str(path.relative_to(source.parent)): FOLDER for path in folders})
    return []


def into_old_folders(parallel: int) -> list[Contender]:
    return [
        Contender("Hoist", hoist(), before=only_folders),
        Contender(f"rclone, {parallel}", rclone(parallel), before=only_folders),
    ]


def other_ways(limit: str) -> list[Contender]:
    return [
        DEFAULTS,
        Contender("resume", lambda *_: [[HOIST, "resume", "--quiet"]], before=killed(limit)),
        Contender("replace", hoist("--on-conflict replace"), before=other_content),
        Contender("dry run, unchanged", hoist("--dry-run"), before=hoist()),
    ]


DEFAULTS = Contender("Hoist", hoist())
RCLONES = [
    Contender("rclone, 64", rclone(64)),
    Contender("rclone, 256", rclone(256)),
    Contender("rclone, defaults", rclone(), once=True),
]
FAR = Link(40)
TREE = small_files(2000, 200)

ROWS = {
    "http": Row("2,000 files, HTTP, 40 ms", "nginx", FAR, TREE, [DEFAULTS, *RCLONES]),
    "http2": Row("2,000 files, HTTP/2, 40 ms", "nginx-h2", FAR, TREE, [DEFAULTS, *RCLONES]),
    "https": Row("2,000 files, HTTPS/1.1, 40 ms", "nginx-https", FAR, TREE, [DEFAULTS, *RCLONES]),
    "photos": Row(
        "300 files of 3 MB, HTTPS/1.1, 40 ms",
        *("nginx-https", FAR, equal_files(300, 3 * MB)),
        [DEFAULTS, Contender("rclone, 64", rclone(64))],
    ),
    "minio": Row(
        "2,000 files, MinIO, 40 ms",
        *("minio", FAR, TREE),
        [DEFAULTS, Contender("s5cmd cp -n", s5cmd("-n"))],
    ),
    "loopback": Row(
        "10,000 files, HTTP, loopback",
        *("nginx", None, small_files(10_000, 500)),
        [
            DEFAULTS,
            Contender("rclone, 32", rclone(32)),
            Contender("Hoist, no journal", hoist(), {"HOIST_JOURNAL": "off"}),
        ],
    ),
    "unchanged": Row(
        "2,000 unchanged files, HTTP, 40 ms",
        *("nginx", FAR, TREE),
        [twice("Hoist", hoist()), twice("rclone, 64", rclone(64))],
    ),
    "old-folders": Row(
        "2,000 files, old folders, HTTP, 40 ms",
        *("nginx", FAR, TREE),
        into_old_folders(64),
    ),
    "old-folders-loopback": Row(
        "10,000 files, old folders, HTTP, loopback",
        *("nginx", None, small_files(10_000, 500)),
        into_old_folders(32),
    ),
    "large-minio": Row(
        "1 GB, MinIO, 100 ms",
        *("minio", Link(100), large_file(GB)),
        [DEFAULTS, Contender("s5cmd", s5cmd())],
    ),
    "large-nginx": Row(
        "2.5 GB, HTTP, loopback",
        *("nginx", None, large_file(2500 * MB)),
        [DEFAULTS, Contender("rclone", rclone())],
    ),
    "mixed": Row(
        "49 files of 0-20 MB and one of 2.5 GB, HTTP, 10 ms, 2 Gbit/s",
        *("nginx", Link(10, 2000), large_file(2500 * MB, small_files(49, 0, 20 * MB))),
        [
            DEFAULTS,
            Contender("batches of four", batches_of_four, once=True),
            Contender(
                "paced", hoist("--parallel 4 --blocking all --start-interval 500"), once=True
            ),
        ],
    ),
    "five-workers": Row(
        "300 files, five workers at 100 ms a request",
        *("nginx", Link(0), small_files(300, 10)),
        [DEFAULTS, *fixed(5, 8, 32)],
        workers=5,
    ),
    "slow-uplink": Row(
        "100 files of 0-200 kB, 40 ms, 10 Mbit/s",
        *("nginx", Link(40, 10), small_files(100, 10, 200 * KB)),
        [DEFAULTS, *fixed(4, 8, 32)],
    ),
    "limit": Row(
        "20 MB in 20 files with --limit 2M, 40 ms: 10 s is exact",
        *("nginx", FAR, equal_files(20, MB)),
        [Contender("Hoist", hoist("--limit 2M"))],
    ),
    "ways-small": Row("2,000 files, HTTP, loopback", "nginx", None, TREE, other_ways("2M")),
    "ways-large": Row("1 GB, MinIO, loopback", "minio", None, large_file(GB), other_ways("250M")),
}
for server in ("tus", "nextcloud", "seaweedfs", "try-out"):
    for size, title, work in (("small", "2,000 files", TREE), ("large", "1 GB", large_file(GB))):
        ROWS[f"{server}-{size}"] = Row(
            f"{title}, {server}, loopback", server, None, work, [DEFAULTS]
        )

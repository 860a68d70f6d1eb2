"""Where the programs under test and the servers' programs are."""

import os
import shutil
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]


class MissingProgram(Exception):
    """A server cannot run, because something is not installed."""


def tools_folder():
    return Path(os.environ.get("HOIST_TOOLS") or REPOSITORY / ".tools").resolve()


def find_program(name, system_first=False):
    """Looks in $HOIST_TOOLS/bin and on the system, whose sbin an ordinary user's PATH lacks."""
    places = [str(tools_folder() / "bin"), "/usr/bin:/usr/sbin:" + os.environ["PATH"]]
    found = shutil.which(name, path=":".join(reversed(places) if system_first else places))
    if not found:
        raise MissingProgram(f"{name} is not installed")
    return found


def built_program(name):
    """The program of that name in $HOIST_BUILD."""
    build = Path(os.environ.get("HOIST_BUILD") or REPOSITORY / "build").resolve()
    for pattern in ("src/*/", "src/", "tests/*/", "tests/"):
        for path in build.glob(pattern + name):
            if path.is_file():
                return path
    raise FileNotFoundError(f"{name} is not in {build}: build it, or set HOIST_BUILD")

"""Works the uploader as the window does, through remote-control.c."""

import json
import subprocess

from .programs import built_program
from .system import wait_for

COMPLETED, FAILED = 2, 3
RETRY, SKIP, REPLACE, KEEP_BOTH = range(4)
NO_HOLD, PAUSED, WAITING, NEEDS_USER = -1, 0, 2, 3


class Uploader:
    def __init__(self, hoist, target):
        self.child = subprocess.Popen(
            [built_program("remote-control")],
            env=hoist.env | target.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def __call__(self, *words):
        print(*words, sep="\t", file=self.child.stdin, flush=True)
        state = json.loads(self.child.stdout.readline())
        assert sum(state["queued"]) == len(state["rows"])
        state["by_path"] = {row["path"]: row for row in state["rows"]}
        return state

    def until(self, condition):
        wait_for(lambda: condition(self("look")), "the uploader")
        return self("look")

    def settle(self):
        return self.until(lambda state: not state["active"])

    def __enter__(self):
        return self

    def __exit__(self, kind, *rest):
        if kind is not None:
            self.child.kill()
        self.child.communicate(timeout=60)
        assert kind is not None or self.child.returncode == 0


def outcomes(state):
    return {row["path"]: row.get("code") or row["state"] for row in state["rows"]}

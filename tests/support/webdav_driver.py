"""Single calls to the WebDAV destination and its transport, through tests/driver/webdav-driver.c."""

import itertools
import json
import os
import re
import subprocess
import threading
import types

from .hoist import NOT_INHERITED
from .programs import REPOSITORY, built_program

CODES = re.findall(
    r"^ +HOIST_ERROR_(\w+),", (REPOSITORY / "src/transport/hoist-error.h").read_text(), re.M
)
DEADLINE = 60


class Driver:
    """An answer's `error` is None, "CANCELLED" or the name of a code, such as "NOT_FOUND"."""

    def __init__(self, url, env):
        inherited = {k: v for k, v in os.environ.items() if not NOT_INHERITED.fullmatch(k)}
        self._ids = itertools.count()
        self._answers = {}
        self._process = subprocess.Popen(
            [built_program("webdav-driver"), url],
            env=inherited | {"LC_ALL": "C.UTF-8", "G_DEBUG": "fatal-warnings"} | env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            bufsize=1,
        )

    def start(self, command, path="", file=None, replace=False, **arguments):
        """A `path` that is empty or ends in a slash means the folder itself."""
        folder, _, name = path.rpartition("/")
        arguments |= {"id": next(self._ids), "command": command, "folder": folder}
        arguments |= {"name": name or None, "file": file and str(file), "replace": int(replace)}
        line = json.dumps({k: v for k, v in arguments.items() if v is not None}, ensure_ascii=False)
        self._process.stdin.write(line + "\n")
        return arguments["id"]

    def finish(self, call):
        timer = threading.Timer(DEADLINE, self._process.kill)
        timer.start()
        try:
            while call not in self._answers:
                line = self._process.stdout.readline()
                assert line, "the driver crashed or hung"
                answer = types.SimpleNamespace(**json.loads(line, strict=False))
                answer.error = (
                    [*CODES, "CANCELLED"][answer.code] if "code" in vars(answer) else None
                )
                self._answers[answer.id] = answer
        finally:
            timer.cancel()
        return self._answers.pop(call)

    def attempt(self, *arguments, **options):
        return self.finish(self.start(*arguments, **options))

    def call(self, *arguments, **options):
        """The call must succeed."""
        answer = self.attempt(*arguments, **options)
        assert answer.error is None, answer
        return answer

    def put_many(self, file, count):
        """All at once; returns their errors."""
        calls = [self.start("put", f"file{number}", file) for number in range(count)]
        return [self.finish(call).error for call in calls]

    def cancel(self):
        self._process.stdin.write("\n")

    def close(self):
        self._process.communicate(timeout=DEADLINE)
        assert self._process.returncode == 0


class Drivers:
    """Starts drivers, and closes them all at the end of a `with` block."""

    def __init__(self):
        self._started = []

    def start(self, target, url=None, **env):
        """Not yet opened. A variable that is None is left out."""
        certificate = target.server.certificate
        env = target.env | {"CA_FILE": certificate and certificate.ca_file} | env
        driver = Driver(url or target.dest, {k: str(v) for k, v in env.items() if v is not None})
        self._started.append(driver)
        return driver

    def open(self, target, url=None, **env):
        driver = self.start(target, url, **env)
        driver.call("open")
        return driver

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for driver in self._started:
            driver.close()

"""hoist-cli on a terminal: the progress bar, and its questions."""

import contextlib
import fcntl
import json
import os
import re
import select
import struct
import subprocess
import termios
import threading

import pytest

from support import MIB, built_program, faults, make_tree, random_bytes, wait_for

WIPE = "\r\x1b[K"


class Terminal:
    def __init__(self, hoist, arguments, columns):
        self.ours, self.theirs = os.openpty()
        fcntl.ioctl(self.ours, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
        self.received = b""
        self.seen = 0
        self.child = subprocess.Popen(
            ["setsid", "--ctty", built_program("hoist-cli"), *arguments],
            env=hoist.env | {"TERM": "xterm"},
            cwd=hoist.home,
            stdin=self.theirs,
            stdout=self.theirs,
            stderr=self.theirs,
        )

    @property
    def text(self):
        while select.select([self.ours], [], [], 0)[0]:
            self.received += os.read(self.ours, 65536)
        return self.received.decode(errors="replace")

    @property
    def echoes(self):
        return bool(termios.tcgetattr(self.ours)[3] & termios.ECHO)

    def expect(self, pattern):
        def find():
            return re.compile(pattern).search(self.text, self.seen)

        wait_for(lambda: self.child.poll() is not None or find(), pattern)
        assert (match := find()), self.text
        self.seen = match.end()

    def answer(self, pattern, keys):
        self.expect(pattern)
        os.write(self.ours, keys.encode())

    def wait(self, status):
        wait_for(lambda: self.text is not None and self.child.poll() is not None, "the end")
        assert self.child.returncode == status, self.text
        return self.text

    def close(self):
        self.child.kill()
        self.child.wait()
        os.close(self.ours)
        os.close(self.theirs)


@pytest.fixture
def terminal(hoist):
    make_tree(hoist.home, {"a.jpg": b"a"})
    with contextlib.ExitStack() as stack:
        yield lambda *arguments, columns=100: stack.enter_context(
            contextlib.closing(Terminal(hoist, arguments, columns))
        )


@pytest.mark.servers("nginx")
@pytest.mark.parametrize(
    ("columns", "line"),
    [(100, r"\[#+-+\] +\d+%  0/1 file  .*/4\.2.MB  .*B/s  \d+:\d\d left"), (30, r"\d+%  0/1 file")],
)
def test_progress_fits_and_makes_way_for_the_summary(hoist, terminal, target, proxy, columns, line):
    make_tree(hoist.home, {"video": random_bytes(4 * MIB)})
    seen = threading.Event()
    proxy.on(faults.hold_reply(until=seen), method="PUT")
    screen = terminal("upload", "video", *target.args, "--limit", "2M", columns=columns)
    screen.expect(line)
    seen.set()
    *bars, last = screen.wait(0).split(WIPE)
    assert all(len(bar) < columns and "\n" not in bar for bar in bars)
    assert last.startswith("Files and folders: 1 uploaded")


@pytest.mark.servers("nginx")
def test_an_outage_counts_down_and_ctrl_c_ends_it(terminal, target, proxy):
    proxy.on(faults.answer(503, {"Retry-After": "300"}), method="PUT")
    screen = terminal("upload", "a.jpg", *target.args)
    screen.answer(r"Trying again in \d:\d\d", "\x03")
    assert "hoist-cli resume" in screen.wait(1)


@pytest.mark.servers("apache-digest")
def test_it_asks_for_the_password_and_does_not_show_it(hoist, terminal, target, server):
    hoist.secrets.add(server.password)
    screen = terminal("upload", "a.jpg", *target.args)
    screen.answer("User name: ", f"{server.user}\n")
    screen.answer(f"Password for {target.origin}: ", "mistyped\n")
    screen.answer(rf"User name \[{server.user}\]: ", "\n")
    screen.answer("Password for .*: ", f"{server.password}\n")
    assert server.password not in screen.wait(0)
    target.assert_holds({"a.jpg": b"a"})


@pytest.mark.servers("apache-digest")
def test_three_wrong_passwords_end_it(terminal, target):
    screen = terminal("upload", "a.jpg", *target.args)
    for attempt in range(3):
        screen.answer("User name.*: ", "nobody\n")
        screen.answer("Password for .*: ", f"wrong{attempt}\n")
    assert screen.wait(1).count("Password for") == 3


@pytest.mark.servers("apache-digest")
@pytest.mark.parametrize("key", ["\x03", "\x04", "\n"])
def test_leaving_the_prompt_restores_the_echo(terminal, target, key):
    screen = terminal("upload", "a.jpg", *target.args)
    screen.answer("User name: ", "ada\n")
    screen.expect("Password for .*: ")
    assert not screen.echoes
    screen.answer("", key)
    screen.wait(1)
    assert screen.echoes


@pytest.mark.servers("nginx-https")
@pytest.mark.parametrize(("keys", "status", "stored"), [("\n", 1, {}), ("y\n", 0, {"a.jpg": b"a"})])
def test_an_unknown_certificate_is_trusted_only_on_yes(
    hoist, terminal, target, keys, status, stored
):
    hoist.env |= target.env
    screen = terminal("upload", "a.jpg", "--to", target.dest)
    screen.expect(r"fingerprint is (\w\w:){31}\w\w")
    screen.answer(r"\[y/N\] ", keys)
    screen.wait(status)
    target.assert_holds(stored)


@pytest.mark.servers("nginx")
@pytest.mark.parametrize("asked", [True, False])
def test_an_api_that_replaces_blindly_needs_consent(hoist, terminal, target, asked):
    profile = {
        "version": 1,
        "base_url": target.origin,
        "taken_name": "replace",
        "create_folder": {"method": "MKCOL", "url": f"/{target.folder}/{{path}}/"},
        "upload": {"method": "PUT", "url": f"/{target.folder}/{{path}}"},
    }
    (hoist.home / "api.json").write_text(json.dumps(profile))
    target.seed({"a.jpg": b"theirs"})
    assert "--on-conflict replace" in hoist.upload("a.jpg", to="api.json", status=1).stderr
    target.assert_holds({"a.jpg": b"theirs"})

    if asked:
        screen = terminal("resume")
        screen.answer(r"replaces files\? \[y/N\] ", "yes\n")
        screen.wait(0)
    else:
        hoist.upload("a.jpg", "--on-conflict", "replace", to="api.json")
    target.assert_holds({"a.jpg": b"a"})

"""Saved destinations with a real GNOME Keyring, on a bus of its own."""

import subprocess

import pytest

from support import find_program, make_tree
from support.accessible import call

pytest_plugins = ["support.window"]
pytestmark = pytest.mark.servers("minio")

SERVICE = "org.freedesktop.secrets"


class Keyring:
    def __init__(self, desktop):
        self._bus = desktop.bus
        options = ["--foreground", "--unlock", "--components=secrets"]
        desktop.start_service("gnome-keyring-daemon", *options, name=SERVICE, stdin=b"unlock")

    def _call(self, method, *args):
        method = f"org.freedesktop.Secret.Service.{method}"
        return call(self._bus, SERVICE, "/org/freedesktop/secrets", method, *args)

    def __len__(self):
        unlocked, locked = self._call("SearchItems", "a{ss}", {})
        return len(unlocked + locked)

    def lock(self):
        self._call("Lock", "ao", self._call("ReadAlias", "s", "default"))


@pytest.fixture
def keyring(hoist, desktop):
    hoist.env["DBUS_SESSION_BUS_ADDRESS"] = desktop.env["DBUS_SESSION_BUS_ADDRESS"]
    # libsecret 0.20 leaks a little with each lookup.
    hoist.env["ASAN_OPTIONS"] = hoist.env.get("ASAN_OPTIONS", "") + ":detect_leaks=0"
    make_tree(hoist.home, {"a.jpg": b"a"})
    return Keyring(desktop)


@pytest.mark.servers("minio", "apache-digest")
def test_a_secret_lasts_until_its_destination_is_removed(hoist, keyring, target):
    assert not hoist.run("destinations", "add", "work", target.dest, to=target).stderr
    assert len(keyring) == 1

    others = {"HOIST_PASSWORD": "wrong", "AWS_ACCESS_KEY_ID": "x", "AWS_SECRET_ACCESS_KEY": "y"}
    hoist.upload("a.jpg", to="work", env=others)
    target.assert_holds({"a.jpg": b"a"})

    hoist.run("destinations", "remove", "work")
    assert len(keyring) == 0


def test_a_locked_keyring_keeps_the_destination_with_its_secret(hoist, keyring, target):
    hoist.run("destinations", "add", "work", target.dest, to=target)
    keyring.lock()

    assert "keyring" in hoist.upload("a.jpg", to="work", status=1).stderr
    assert "Unlock the keyring" in hoist.run("destinations", "remove", "work", status=1).stderr
    assert len(hoist.run("destinations", "--json").rows) == len(keyring) == 1


@pytest.mark.servers("apache-digest")
def test_a_remote_that_rclone_wrote_is_imported_with_its_password(hoist, keyring, target):
    server = target.server
    hoist.secrets.add(server.password)
    remote = ["nas", "webdav", "url", target.dest, "user", server.user, "pass", server.password]
    command = [find_program("rclone"), "config", "create", *remote, "--obscure"]
    subprocess.run(command, env=hoist.env, check=True, capture_output=True)

    hoist.run("destinations", "import")
    hoist.upload("a.jpg", to="nas:in")
    target.assert_holds({"in/a.jpg": b"a"})

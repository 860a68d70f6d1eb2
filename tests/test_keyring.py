"""Saved destinations with a real GNOME Keyring, on a bus of its own."""

import subprocess

import pytest

from support import find_program, make_tree
from support.accessible import call
from support.dialogs import start_keyring

pytest_plugins = ["support.window"]
pytestmark = pytest.mark.servers("minio")


@pytest.fixture
def keyring(hoist, desktop):
    """A function that lists the secrets in it."""
    hoist.env["DBUS_SESSION_BUS_ADDRESS"] = desktop.env["DBUS_SESSION_BUS_ADDRESS"]
    # libsecret 0.20 leaks a little with each lookup.
    hoist.env["ASAN_OPTIONS"] = hoist.env.get("ASAN_OPTIONS", "") + ":detect_leaks=0"
    make_tree(hoist.home, {"a.jpg": b"a"})
    return start_keyring(desktop)


@pytest.mark.servers("minio", "apache-digest")
def test_a_secret_lasts_until_its_destination_is_removed(hoist, keyring, target):
    assert not hoist.run("destinations", "add", "work", target.dest, to=target).stderr
    assert keyring() == [target.server.password]

    others = {"HOIST_PASSWORD": "wrong", "AWS_ACCESS_KEY_ID": "x", "AWS_SECRET_ACCESS_KEY": "y"}
    hoist.upload("a.jpg", to="work", env=others)
    target.assert_holds({"a.jpg": b"a"})

    hoist.run("destinations", "remove", "work")
    assert not keyring()


def test_a_locked_keyring_keeps_the_destination_with_its_secret(hoist, keyring, desktop, target):
    def service(method, *args):
        place = "org.freedesktop.secrets", "/org/freedesktop/secrets"
        return call(desktop.bus, *place, f"org.freedesktop.Secret.Service.{method}", *args)

    hoist.run("destinations", "add", "work", target.dest, to=target)
    service("Lock", "ao", service("ReadAlias", "s", "default"))

    assert "keyring" in hoist.upload("a.jpg", to="work", status=1).stderr
    assert "Unlock the keyring" in hoist.run("destinations", "remove", "work", status=1).stderr
    _, locked = service("SearchItems", "a{ss}", {})
    assert len(hoist.run("destinations", "--json").rows) == len(locked) == 1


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

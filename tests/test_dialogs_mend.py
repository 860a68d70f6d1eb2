"""The banner's button, for each hold that only the user can lift."""

import json
import re

import pytest

from support import faults, make_tree
from support.dialogs import (
    PHOTOS,
    choose,
    dialog,
    fill_in,
    finish_adding,
    press,
    save,
    saved,
    showing,
    start_adding,
    start_keyring,
    upload_photos,
    wait_for_photos,
)

pytest_plugins = ["support.window"]


@pytest.mark.servers("nginx-https")
def test_certificate_then_sign_in(desktop, target):
    server = target.server
    desktop.hoist.secrets.add(server.password)
    secrets = start_keyring(desktop)
    save(desktop, "NAS", url=target.dest, user=server.user, pinned_fingerprint="00:" * 31 + "00")
    app = desktop.launch()
    upload_photos(app)

    app.press("Review…")
    press(app, "Certificate Has Changed", "Trust")
    app.press("Sign In…")
    fill_in(app, "NAS", {"Password": server.password})
    press(app, "NAS", "Connect")

    wait_for_photos(app, target)
    assert saved(desktop)["NAS"]["pinned-fingerprint"].lower() == server.certificate.fingerprint
    assert secrets() == [server.password]


@pytest.mark.servers("apache")
def test_editing_a_held_destination_lets_it_go_on(desktop, target):
    save(desktop, "NAS", url=target.dest, user=target.server.user)
    app = desktop.launch()
    upload_photos(app)
    app.find("Sign In…")

    choose(app, "Edit “NAS”")
    # The new folder is for later drops.
    fill_in(app, "Edit Destination", {"Password": target.server.password, "Folder": "later"})
    press(app, "Edit Destination", "Save")
    wait_for_photos(app, target)


@pytest.mark.servers("apache")
def test_sign_in_for_work_left_by_the_command_line(desktop, target):
    make_tree(desktop.hoist.home, PHOTOS)
    desktop.hoist.upload("photos", to=target, env={"HOIST_PASSWORD": "wrong"}, status=1)
    app = desktop.launch()

    app.press("Sign In…")
    app.fill(re.compile("^User"), target.server.user)
    app.fill(re.compile("^Password"), target.server.password)
    app.press("Connect")
    wait_for_photos(app, target)
    assert saved(desktop) == {}


@pytest.mark.servers("nginx")
def test_an_api_that_replaces_blindly(desktop, target, tmp_path):
    profile = {
        "version": 1,
        "base_url": target.dest.rstrip("/"),
        "taken_name": "replace",
        "create_folder": {"method": "MKCOL", "url": "/{path}/"},
        "upload": {"method": "PUT", "url": "/{path}"},
    }
    (tmp_path / "service.json").write_text(json.dumps(profile))
    app = desktop.launch()
    start_adding(app, "HTTP API", {"Profile": str(tmp_path / "service.json")})
    app.find(showing(f"will go to {target.origin}"))
    press(app, "HTTP API", "Connect")
    finish_adding(app, "Service")

    upload_photos(app)
    app.press("Review…")
    dialog(app, "Allow Files to Be Replaced?")
    assert target.read() == {}
    press(app, "Allow Files to Be Replaced?", "Allow")
    wait_for_photos(app, target)
    assert saved(desktop)["Service"]["allow-blind-replace"] == "true"


@pytest.mark.servers("nginx")
def test_a_full_destination_is_tried_again(desktop, target, proxy):
    proxy.on(faults.answer(507), method="PUT", times=1)
    save(desktop, "NAS", url=target.dest)
    app = desktop.launch()
    upload_photos(app)

    app.press("Try Again")
    wait_for_photos(app, target)

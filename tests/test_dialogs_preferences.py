"""Preferences, the shortcuts window and About, and what holds for every dialog."""

import re

import pytest

from support import under
from support.app import PHONE
from support.dialogs import (
    dialog,
    save,
    saved,
    showing,
    upload_photos,
    wait_until_closed,
)

pytest_plugins = ["support.window"]


def settings(desktop):
    path = desktop.hoist.root / "config/glib-2.0/settings/keyfile"
    return dict(re.findall(r"(.*?)=(.*)", path.read_text())) if path.exists() else {}


@pytest.mark.servers("nginx")
def test_preferences_are_kept_and_obeyed(desktop, target):
    save(desktop, "NAS", url=target.dest)
    desktop.set(excludes=["a.*"], max_failed=0)
    app = desktop.launch()
    app.keys("ctrl+comma")
    window = dialog(app, "Preferences")
    # The one entry is libadwaita's search, which is switched off.
    assert window.unnamed() in ([], ["entry"])

    spin_buttons = window.all(role="spin button")
    assert [button.text for button in spin_buttons] == ["1000", "Never", "Auto", "0"]
    assert spin_buttons[2].limits == (0, 256)
    assert "sensitive" not in window.find("Speed Limit", "row").states

    window.press("Pause on Metered Networks", "switch")
    window.press("Remove “a.*”")
    window.wait_until_gone("a.*")
    app.type("<b>\r inner ", title="Preferences")
    window.find("Remove “<b>”")
    app.wait_for(lambda: window.find("Add a Pattern", "entry").text == " inner ", "the typing")
    app.keys("Escape", title="Preferences")

    expected = {"pause-on-metered": "false", "excludes": "['<b>', 'inner']"}
    app.wait_for(lambda: expected.items() <= settings(desktop).items(), "the settings")
    assert settings(desktop)["max-failed"] == "0"
    upload_photos(app)
    app.find(showing("Completed, 3"))
    target.assert_holds(under("photos", {"a.txt": b"one"}))


@pytest.mark.servers("nginx")
def test_a_destination_by_keyboard_alone(desktop, target):
    target.seed({"inner/file": b"x"})
    app = desktop.launch()
    app.keys("Tab", "Tab")
    app.wait_for(lambda: app.focused("row") == app.find("Add a Real Destination", "row"))
    app.keys("Return")
    assert dialog(app, "Add Destination").unnamed() == []

    app.keys("Down", "Return", title="Add Destination")
    assert dialog(app, "WebDAV").unnamed() == []
    app.type(f"{target.dest}\r\r\r", title="WebDAV")
    assert dialog(app, "Add Destination").unnamed() == []
    app.type("Typed\t\t\r", title="Add Destination")

    dialog(app, "Choose Folder").find("inner", "row")
    assert dialog(app, "Choose Folder").unnamed() == []
    app.keys("Return", title="Choose Folder")
    app.find("Typed/inner")
    app.wait_for(lambda: "sensitive" in app.find("Select", "button").states, "Select")
    app.keys("alt+s", title="Choose Folder")
    wait_until_closed(app, "Choose Folder")
    app.keys("alt+a", title="Add Destination")
    app.find(showing("Destination: Typed/inner"))
    assert saved(desktop)["Typed"]["folder"] == "inner"


def test_the_menu_shortcuts_and_about(desktop):
    app, title = desktop.launch(), "Keyboard Shortcuts"
    app.keys("ctrl+question")
    row = dialog(app, title).find("Change Destination", "row")
    row.find("D", "label")
    wide = row.spot[0]
    app.resize(PHONE, 600, title=title)
    app.wait_for(lambda: row.spot[0] < wide, "the window to shrink")
    assert app.size(title) == (PHONE, 600)
    app.keys("Escape", title=title)
    wait_until_closed(app, title)

    app.keys("F10")
    app.find(role="menu item")
    app.action("about")
    app.find("The Hoist contributors")

"""The real window: ways in, the four queues and their buttons."""

import json
import re
import subprocess
import threading
import urllib.request

import pytest

from support import (
    FOLDER,
    assert_same_tree,
    faults,
    find_program,
    make_tree,
    random_tree,
    read_tree,
    under,
)
from support.app import PHONE
from support.dialogs import dialog, save
from support.system import DEADLINE

pytest_plugins = ["support.window"]
pytestmark = pytest.mark.servers("nginx")

LETTERS = {"a.txt": b"first", "b.txt": b"second", "c.txt": b"third"}


@pytest.fixture
def letters(tmp_path):
    return make_tree(tmp_path / "letters", LETTERS)


def launch(desktop, target, *paths, **how):
    save(desktop, "Server", url=target.dest)
    return desktop.launch(*paths, **how)


def clipboard(desktop):
    command = [find_program("xclip"), "-selection", "clipboard", "-out"]
    how = {"env": desktop.env, "capture_output": True, "text": True, "timeout": DEADLINE}
    return subprocess.run(command, **how).stdout


def test_a_dragged_folder_arrives(desktop, target, tmp_path):
    tree = random_tree(30, 4) | {"empty": FOLDER, "shoot #1/ä b+%20.jpg": b"x", "none": b""}
    make_tree(tmp_path / "my photos", tree)
    make_tree(tmp_path, {"beside.txt": b"beside", "alone.txt": b"alone", "plain/a": b"a"})
    desktop.start_document_portal()
    app = launch(desktop, target)
    app.find("They will be uploaded to Server")

    assert not app.drop(tmp_path / "my photos", tmp_path / "beside.txt")
    app.wait_for_counts(completed=40)
    app.drop(tmp_path / "alone.txt")
    app.drop(tmp_path / "plain", kind="uris")
    app.wait_for_counts(completed=43)
    app.find("Upload Finished")

    others = {"beside.txt": b"beside", "alone.txt": b"alone", "plain/a": b"a"}
    target.assert_holds(under("my photos", tree) | others)


def test_retry_moves_a_row_from_failed_to_completed(desktop, target, proxy, letters):
    proxy.on(faults.answer(403), method="PUT", path=r"[bc]\.txt$", times=None)
    app = launch(desktop, target, letters)
    app.wait_for_counts(completed=2, failed=2)
    app.find("Upload Incomplete")

    app.row("b.txt").press("Details")
    app.press("Copy")
    copied = app.wait_for(lambda: clipboard(desktop))
    assert str(letters / "b.txt") in copied and "403" in copied
    app.wait_until_gone(role="dialog")

    proxy.clear()
    app.click(app.row("b.txt").find("Retry", "button"))
    app.wait_for_counts(completed=3, failed=1)
    app.wait_for(lambda: app.row_names() == ["c.txt"])

    app.press("Retry All")
    app.wait_for_counts(completed=4)
    app.row("b.txt").find(re.compile("checked"), "label")
    target.assert_holds(under("letters", LETTERS))
    assert len(proxy.requests("PUT")) == 2


def test_conflicts_on_a_row_and_for_all(desktop, target, tmp_path):
    ours = dict.fromkeys("abcde", b"ours")
    target.seed(under("d", dict.fromkeys("abcde", b"theirs")))
    app = launch(desktop, target, make_tree(tmp_path / "d", ours))
    app.wait_for_counts(completed=1, failed=5)

    for done, (name, choice) in enumerate({"a": "Replace", "b": "Keep Both", "c": "Skip"}.items()):
        app.row(name).press(choice)
        app.wait_for_counts(completed=2 + done, failed=4 - done)
    app.press("Conflicts…")
    app.find("2 Names Are Taken")
    app.press("Replace All")
    app.wait_for_counts(completed=6)
    app.find("Upload Finished")

    stored = read_tree(target.path / "d")
    assert [stored.pop(name) for name in "abcde"] == [b"ours", b"theirs", b"theirs"] + [b"ours"] * 2
    assert list(stored.values()) == [b"ours"]


@pytest.mark.parametrize(
    ("button", "heading", "answer", "stored"),
    [
        ("Conflicts…", r"^{} Names? (Is|Are) Taken", "Replace All", b"ours"),
        ("Discard All", r"^Discard {} Failed Upload", "Discard", b"theirs"),
    ],
    ids=["replace", "discard"],
)
def test_a_question_for_all_counts_hidden_and_late_rows(
    desktop, target, tmp_path, button, heading, answer, stored
):
    names = ["shown", "hidden", "late"]
    target.seed(dict.fromkeys(names, b"theirs"))
    folder = make_tree(tmp_path / "d", dict.fromkeys(names, b"ours"))
    app = launch(desktop, target, folder / "shown", folder / "hidden")
    app.wait_for_counts(failed=2)
    app.keys("alt+4", "ctrl+f")
    app.type("shown")
    app.wait_for_counts(failed=1)

    app.press(button)
    app.find(re.compile(heading.format(2)), "label")
    app.open(folder / "late")
    app.find(re.compile(heading.format(3)), "label")
    app.press(answer)
    app.wait_until_gone(re.compile("^Failed, [1-9]"), "button")
    app.wait_for(lambda: app.has("Upload Finished") or app.has("Drop Folders or Files Here"))
    target.assert_holds(dict.fromkeys(names, stored))


def test_pause_reorder_and_cancel(desktop, target, proxy, tmp_path):
    go_on = threading.Event()
    proxy.on(faults.stall(until=go_on), method="PUT", times=None)
    desktop.set(parallel=1)
    tree = dict.fromkeys("abcdefghijklmno", b"content")
    app = launch(desktop, target, make_tree(tmp_path / "d", tree))
    app.wait_for_counts(ready=14, running=1, completed=1)
    app.find("0 of 15 files")

    app.press("Pause")
    app.find("Paused")
    app.wait_for_counts(ready=15, completed=1)
    app.keys("alt+1")
    app.row("c").press("Cancel")
    app.row("d").press("Move to Front")
    # A row is named once it is in view.
    app.wait_for(lambda: app.row_names()[:3] == ["d", "a", "b"])
    app.wait_for_counts(ready=14, completed=1, failed=1)

    app.keys("ctrl+p", "alt+2")
    app.wait_for_counts(ready=13, running=1, completed=1, failed=1)
    app.row("d").find(role="progress bar")
    app.press("Cancel All")
    app.find("Upload Cancelled")
    app.wait_for_counts(completed=1, failed=15)
    target.assert_holds({"d": FOLDER})

    go_on.set()
    app.keys("ctrl+r")
    app.wait_for_counts(completed=16)
    target.assert_holds(under("d", tree))


def test_the_banner_names_a_hold_and_mends_it(desktop, target, proxy, tmp_path):
    tree = random_tree(6)
    desktop.set(parallel=1, max_failed=2)
    proxy.refuse()
    app = launch(desktop, target, make_tree(tmp_path / "d", tree))
    app.find(re.compile("^Trying again"))
    app.find("Try Now", "button")

    proxy.on(faults.answer(400), method="PUT", times=2)
    proxy.accept()
    app.wait_for_counts(ready=4, completed=1, failed=2)
    app.find(re.compile("2 failures"))
    app.press("Retry All")
    app.wait_for_counts(completed=7)
    app.wait_until_gone(re.compile("2 failures"))
    target.assert_holds(under("d", tree))


def test_what_can_be_done_with_completed_rows(desktop, target, tmp_path):
    name = "<b>bold & #1.txt"
    folder = make_tree(tmp_path / "<i>", {name: b"x", "other.txt": b"y", "junk.tmp": b"z"})
    manager = "org.freedesktop.FileManager1"
    methods = {"ShowItems": (["as", "s"], [], ())}
    shown = desktop.serve(manager, manager, methods)
    desktop.set(excludes=["*.tmp"])
    app = launch(desktop, target, folder)
    app.find("3 uploaded, 1 skipped")

    app.keys("ctrl+f")
    app.type("BOLD")
    app.wait_for_counts(completed=1)
    row = app.row(name)
    row.find(name, "label")
    row.press("Copy URL")
    url = app.wait_for(lambda: clipboard(desktop))
    assert urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url).read() == b"x"
    row.press("Show Local File")
    app.wait_for(lambda: shown)
    assert shown[0][1][0].endswith("/%3Ci%3E/%3Cb%3Ebold%20&%20%231.txt")
    app.type("er")
    app.find("No Results")
    app.keys("Escape")
    app.wait_for_counts(completed=4)

    report = tmp_path / "report.jsonl"
    app.keys("ctrl+s")
    app.choose_path("Save Report", report, "Save")
    app.find("Report saved")
    states = {row["path"]: row["state"] for row in map(json.loads, report.read_text().splitlines())}
    completed = dict.fromkeys(["<i>", f"<i>/{name}", "<i>/other.txt"], "completed")
    assert states == completed | {"<i>/junk.tmp": "skipped"}

    app.press("Clear List")
    app.find("Drop Folders or Files Here")


def test_paste_the_chooser_and_a_second_launch(desktop, letters, tmp_path):
    make_tree(tmp_path, {"chosen/a": b"chosen", "opened.txt": b"opened"})
    app = desktop.launch()
    app.keys("ctrl+v")
    app.find(re.compile("^Copy files or folders first"))

    copy = ["-quiet", "-selection", "clipboard", "-target", "text/uri-list"]
    desktop.start_service("xclip", *copy, stdin=f"{letters.as_uri()}\r\n".encode())
    app.wait_for(lambda: clipboard(desktop))
    app.keys("ctrl+v")
    app.wait_for_counts(completed=4)

    app.keys("ctrl+o")
    app.choose_path("Choose Folder", tmp_path / "chosen", "Upload")
    app.wait_for_counts(completed=6)

    app.open("opened.txt", "https://example.org/a", cwd=tmp_path)
    app.wait_for_counts(completed=7)
    app.find("1 item is not on this computer. Download it first.")
    app.find("Upload Finished")
    expected = under("letters", LETTERS) | {"chosen/a": b"chosen", "opened.txt": b"opened"}
    assert_same_tree(read_tree(desktop.try_out), expected)


def test_the_try_out_rehearses_a_failure(desktop, letters):
    app = desktop.launch()
    app.find(re.compile("stay on this computer"))
    app.press("Act Like a Bad Connection", "switch")
    app.wait_for(lambda: "checked" in app.find("Act Like a Bad Connection", "switch").states)

    app.open(letters)
    app.wait_for_counts(completed=3, failed=1)
    app.find(re.compile("only a rehearsal"), "label")
    app.find(re.compile("stay on this computer"))
    app.press("Retry")
    app.wait_for_counts(completed=4)
    app.find(re.compile("^Try-out only: Uploaded"), "label")
    assert_same_tree(read_tree(desktop.try_out), under("letters", LETTERS))


def test_the_try_out_folder_opens(desktop):
    opened = desktop.handle("inode/directory")
    app = desktop.launch()
    app.press("Open Try-Out Folder")
    assert app.wait_for(opened) in ([str(desktop.try_out)], [desktop.try_out.as_uri()])
    assert desktop.try_out.is_dir()


def test_every_control_has_a_name_and_fits_a_phone(desktop, target, proxy, tmp_path):
    def check():
        assert app.unnamed() == [] and not app.has("", "list")
        assert app.size()[0] <= PHONE

    long = "very-long-name-" * 15
    target.seed({f"{long}/taken": b"theirs"})
    # In a new folder, files are sent under their own names.
    tree = {"taken": b"ours", long: b"x", "new/slow": b"1", "new/slower": b"2"}
    proxy.on(faults.stall(), method="PUT", path="slow", times=None)
    desktop.set(window_width=360, parallel=3)
    app = launch(desktop, target)
    app.find("Drop Folders or Files Here")
    check()

    app.open(make_tree(tmp_path / long, tree))
    app.wait_for_counts(running=2, completed=3, failed=1)
    for key, name in {"alt+2": "slow", "alt+3": long, "alt+4": "taken"}.items():
        app.keys(key)
        app.row(name)
        check()

    app.find(re.compile("speed", re.I))
    # So narrow, the buttons are stacked, with Replace All on top.
    app.press("Conflicts…")
    question = dialog(app, "1 Name Is Taken")
    app.keys("shift", title="1 Name Is Taken")
    assert app.wait_for(lambda: question.focused("button")).name == "Cancel"


def test_a_row_can_be_retried_by_keyboard(desktop, target, proxy, letters):
    proxy.on(faults.answer(403), method="PUT", path=r"b\.txt$")
    app = launch(desktop, target, letters)
    app.wait_for_counts(completed=3, failed=1)
    retry = app.row("b.txt").find("Retry", "button")

    for _ in range(20):
        before = app.focused()
        if before == retry:
            break
        app.keys("Tab")
        app.wait_for(lambda old=before: app.focused() not in (old, None), "the focus to move")
    app.keys("Return")
    app.wait_for_counts(completed=4)


def test_a_long_list_scrolls_to_its_end(desktop, target, tmp_path):
    app = launch(desktop, target, make_tree(tmp_path / "d", random_tree(600, max_size=16)))
    app.wait_for_counts(completed=601)
    app.find("Upload Finished")
    first = app.row("d")
    app.click(first)
    app.keys("End")
    app.wait_for(lambda: "d" not in app.row_names(), "the first row to go")
    last = app.wait_for(lambda: app.focused("row"))
    last.find(re.compile(r"^file\d+\.bin$"), "label")

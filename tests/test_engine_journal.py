"""What the journal remembers from one run to the next, and what it lets go of."""

import contextlib
import sqlite3
import threading

import pytest

from support import MIB, faults, make_tree, random_bytes, under

pytestmark = pytest.mark.servers("nginx")


def query(hoist, sql):
    with contextlib.closing(sqlite3.connect(hoist.journal)) as journal:
        return journal.execute(sql).fetchone()[0]


@pytest.mark.servers("rclone")
def test_a_temporary_name_that_stays_locked_is_removed_later(hoist, target, proxy, tmp_path):
    tree = {"video": random_bytes(4 * MIB)}
    release = threading.Event()
    proxy.on(faults.answer(423), method="DELETE", when=lambda r: not release.is_set(), times=None)
    proxy.on(faults.answer(500, act=True), method="PUT")
    result = hoist.upload(make_tree(tmp_path / "top", tree), to=target)
    assert "could not be removed" in result.stderr
    assert len(target.read()) == 3

    release.set()
    hoist.resume(to=target)
    target.assert_holds(under("top", tree))


def test_a_file_that_has_grown_since_its_upload_is_a_conflict(hoist, target, tmp_path):
    """The server's copy is then the start of the local file, just as a half-written one is."""
    top = make_tree(tmp_path / "top", {"log": b"one", "refused": b"x"})
    (top / "refused").chmod(0)
    hoist.obey_permissions()
    hoist.upload(top, to=target, status=1)

    (top / "log").write_bytes(b"one, two")
    assert hoist.upload(top, to=target, status=1)["top/log"]["code"] == "exists"
    target.assert_holds({"top/log": b"one"})


def test_the_start_of_a_file_that_hoist_did_not_send_is_a_conflict(hoist, target, tmp_path):
    target.seed({"top/log": b"one", "top/empty": b""})
    top = make_tree(tmp_path / "top", {"log": b"one, two", "empty": b"full"})
    hoist.upload(top, to=target, status=1)
    assert hoist.retry(to=target, status=1).count("code", kind="file") == {"exists": 2}
    target.assert_holds({"top/log": b"one", "top/empty": b""})


def test_only_the_newest_finished_uploads_keep_their_rows(hoist, target, tmp_path):
    for name in ("first", "second"):
        top = make_tree(tmp_path / name, {f"{number}.tmp": b"" for number in range(12000)})
        hoist.upload(top, "--exclude=*.tmp", to=target)
    assert query(hoist, "SELECT count(*) FROM drops") == 2
    assert query(hoist, "SELECT count(*) FROM entries") == 12002


def test_the_journal_of_a_newer_version_is_left_alone(hoist, target, tmp_path):
    top = make_tree(tmp_path / "top", {"a": b"a"})
    hoist.journal.parent.mkdir()
    with contextlib.closing(sqlite3.connect(hoist.journal)) as journal:
        journal.executescript("CREATE TABLE future (x); PRAGMA user_version = 1000")
    before = hoist.journal.read_bytes()

    assert "newer version" in hoist.upload(top, to=target).stderr
    assert hoist.journal.read_bytes() == before
    target.assert_holds({"top/a": b"a"})


@pytest.mark.servers("apache")
def test_the_same_upload_with_a_sign_in_takes_the_place_of_one_without(hoist, target, tmp_path):
    top = make_tree(tmp_path / "top", {"a": b"a"})
    hoist.upload(top, to=target, env={"HOIST_USER": None, "HOIST_PASSWORD": None}, status=1)
    hoist.upload(top, to=target)
    hoist.run("status")

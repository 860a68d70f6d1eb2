"""What the window's buttons do to the queues, the journal and the server."""

import os
import random
import re
import threading
import time
from pathlib import Path

import pytest

from support import (
    MIB,
    faults,
    make_tree,
    random_bytes,
    random_tree,
    under,
    wait_for,
)
from support.uploader import (
    COMPLETED,
    FAILED,
    KEEP_BOTH,
    NEEDS_USER,
    NO_HOLD,
    PAUSED,
    REPLACE,
    RETRY,
    SKIP,
    WAITING,
    Uploader,
    outcomes,
)

pytestmark = pytest.mark.servers("nginx")


@pytest.fixture
def source(tmp_path):
    return tmp_path / "top"


@pytest.mark.servers("nginx", "minio", "tus", "nextcloud")
@pytest.mark.parametrize("command", [["row-cancel", "top/video"], ["cancel-all"]])
def test_cancel_removes_the_parts_and_retry_sends_the_file(hoist, target, proxy, source, command):
    def is_held():
        """A part that is still on its way could arrive after the others have been removed."""
        requests = proxy.requests(when=target.carries_content)
        return sum(request.length for request in requests if request.server_status) == at_once

    # tus takes one part at a time, and a file is finished with its last.
    at_once, rest = (64 * MIB, 1) if target.server.protocol == "tus" else (20 * MIB + 1, 0)
    tree = {"video": random_bytes(at_once + rest)}
    make_tree(source, tree)
    proxy.on(faults.hold_reply(), when=target.carries_content, times=None)
    with Uploader(hoist, target) as uploader:
        uploader("add", source, target.dest)
        wait_for(is_held, "every part")
        uploader(*command)
        assert outcomes(uploader.settle())["top/video"] == "cancelled"
        assert not target.leftovers()
        assert not [path for path in target.read() if path != "top"]

        proxy.clear()
        uploader("retry-all")
        assert outcomes(uploader.settle())["top/video"] == "completed"
    target.assert_holds(under("top", tree))


def test_cancel_all_ends_a_run_that_waits_for_its_server(hoist, target, proxy, source):
    tree = random_tree(30, 4)
    make_tree(source, tree)
    proxy.refuse()
    with Uploader(hoist, target) as uploader:
        uploader("add", source, target.dest)
        uploader.until(lambda state: state["hold"] == WAITING)
        uploader("cancel-all")
        state = uploader.settle()
        assert set(outcomes(state).values()) == {"cancelled"}
        assert state["hold"] == NO_HOLD

    proxy.accept()
    hoist.resume(to=target, status=1)
    assert target.read() == {}
    hoist.retry(to=target)
    target.assert_holds(under("top", tree))


def test_settling_all_conflicts_is_activity_before_it_meets_one(hoist, target, source):
    """In a long list that takes several turns, and hoist-cli leaves when nothing is active."""
    make_tree(source, {"a": b"1"})
    with Uploader(hoist, target) as uploader:
        uploader("add", source, target.dest)
        uploader.settle()
        assert uploader("resolve-all", REPLACE)["active"]
        uploader.settle()


def test_conflicts_are_settled_one_by_one_and_all_at_once(hoist, target, source):
    names = ["a.txt", "b.txt", "c.tar.gz", "d.txt"]
    make_tree(source, dict.fromkeys(names, b"new"))
    target.seed(under("top", dict.fromkeys(names[:3], b"old") | {"d.txt/inner": b"old"}))
    with Uploader(hoist, target) as uploader:
        uploader("add", source, target.dest)
        assert uploader.settle()["queued"] == [0, 0, 1, 4]
        uploader("row-resolve", "top/b.txt", SKIP)
        uploader("row-resolve", "top/c.tar.gz", KEEP_BOTH)
        uploader("resolve-all", REPLACE)
        state = uploader.settle()

    assert state["by_path"]["top/b.txt"]["state"] == "skipped"
    assert state["by_path"]["top/d.txt"]["code"] == "exists"
    kept = {"b.txt": b"old", "c.tar.gz": b"old", "d.txt/inner": b"old"}
    target.assert_holds(under("top", kept | {"a.txt": b"new", "c (2).tar.gz": b"new"}))


def test_rows_come_back_after_a_restart_until_they_are_cleared(hoist, target, source):
    make_tree(source, {"ok": b"1", "taken": b"2", "blocked/inner": b"3"})
    target.seed(under("top", {"taken": b"old", "blocked": b"a file"}))
    with Uploader(hoist, target) as uploader:
        uploader("add", source, target.dest)
        before = uploader.settle()
    assert outcomes(before)["top/blocked/inner"] == "ready"

    with Uploader(hoist, target) as uploader:
        uploader("resume")
        assert uploader.settle()["rows"] == before["rows"]
        uploader("clear", FAILED)
        assert outcomes(uploader.settle()) == {"top": "completed", "top/ok": "completed"}
    assert hoist.resume(to=target).rows == []

    with Uploader(hoist, target) as uploader:
        uploader("resume")
        assert uploader.settle()["queued"] == [0, 0, 2, 0]
        assert uploader("clear", COMPLETED)["rows"] == []
    assert hoist.query("SELECT count(*) FROM drops") == 0


@pytest.mark.servers("apache")
def test_a_new_password_lets_the_held_destination_go_on(hoist, target, source):
    tree = random_tree(20, 2)
    make_tree(source, tree)
    with Uploader(hoist, target) as uploader:
        uploader("add", source, target.dest, "wrong")
        assert uploader.until(lambda state: state["hold"] == NEEDS_USER)["queued"][FAILED] == 0
        uploader("add", "", target.dest, target.env["HOIST_PASSWORD"])
        uploader.settle()
    target.assert_holds(under("top", tree))


def test_a_destination_that_is_down_holds_up_no_other(hoist, server, target, proxy, source):
    tree = random_tree(20, 2)
    make_tree(source, tree)
    other = server.target()
    proxy.refuse()
    with Uploader(hoist, target) as uploader:
        uploader("add", source, target.dest)
        uploader("add", source, other.dest)
        uploader.until(lambda state: state["queued"][COMPLETED] == len(under("top", tree)))
        other.assert_holds(under("top", tree))
        proxy.accept()
        uploader.settle()
    target.assert_holds(under("top", tree))


def test_a_drop_whose_folder_is_gone_holds_up_no_other(hoist, target, source, tmp_path):
    tree = random_tree(20, 2)
    make_tree(source, tree)
    make_tree(tmp_path / "second", {"a": b"1"})
    with Uploader(hoist, target) as uploader:
        uploader("pause", 1)
        uploader("add", source, target.dest)
        uploader.until(lambda state: len(state["rows"]) == len(under("top", tree)))
        source.rename(tmp_path / "away")
        uploader("pause", 0)
        uploader.until(lambda state: state["hold"] == WAITING)
        uploader("add", tmp_path / "second", target.dest)
        state = uploader.until(lambda state: outcomes(state).get("second/a") == "completed")
        assert state["queued"][FAILED] == 0
        (tmp_path / "away").rename(source)
        uploader.settle()
    target.assert_holds(under("top", tree) | under("second", {"a": b"1"}))


@pytest.mark.servers("nginx", "rclone", "minio")
@pytest.mark.parametrize("seed", range(3))
def test_any_order_of_commands_ends_in_an_exact_copy(hoist, target, source, seed):
    chance = random.Random(seed)
    tree = random_tree(300, 40, seed) | {f"large{n}": random_bytes(3 * MIB, n) for n in range(3)}
    make_tree(source, tree)
    commands = [["pause", 1], ["pause", 0], ["cancel-all"], ["retry-all"], ["clear", COMPLETED]]

    for start in (["add", source, target.dest], ["resume"], ["resume"]):
        with Uploader(hoist, target) as uploader:
            state = uploader(*start)
            for _ in range(12):
                time.sleep(chance.random() * 0.01)
                if state["rows"] and chance.random() < 0.3:
                    row = chance.choice(state["rows"])["path"]
                    state = uploader(
                        *chance.choice([["row-cancel", row], ["row-resolve", row, RETRY]])
                    )
                else:
                    state = uploader(*chance.choice(commands))

    with Uploader(hoist, target) as uploader:
        uploader("resume")
        uploader.settle()
        uploader("retry-all")
        state = uploader.settle()
    assert set(outcomes(state).values()) <= {"completed"}
    assert (state["files_left"], state["bytes_left"]) == (0, 0)
    target.assert_holds(under("top", tree))
    assert hoist.resume(to=target).rows == []


def test_a_pause_during_the_clean_up_holds_for_the_retry(hoist, target, proxy, source):
    make_tree(source, {"video": random_bytes(MIB)})
    release = threading.Event()
    proxy.on(faults.hold_reply(), method="PUT")
    delete = proxy.on(faults.hold_reply(release), method="DELETE")
    with Uploader(hoist, target) as uploader:
        uploader("add", source, target.dest)
        wait_for(lambda: proxy.requests("PUT", when=lambda r: r.server_status), "the upload")
        uploader("cancel-all")
        wait_for(lambda: delete.hits, "the clean-up")
        uploader("pause", 1)
        release.set()
        uploader.settle()
        uploader("retry-all")
        time.sleep(0.3)
        state = uploader("look")
    assert (state["hold"], outcomes(state)["top/video"]) == (PAUSED, "ready")
    assert len(proxy.requests("PUT")) == 1


def test_workers_are_batch_threads_and_the_main_one_is_not(hoist, target, proxy, tmp_path):
    """It rests on how GLib makes the threads of its pools, which has changed between versions."""
    release = threading.Event()
    rule = proxy.on(faults.hold_reply(release), method="PUT")
    process = hoist.start_upload(make_tree(tmp_path / "top", {"a": b"1"}), to=target)
    process.wait_for(lambda: rule.hits)
    threads = Path(f"/proc/{process.pid}/task").iterdir()
    workers = [
        int(t.name) for t in threads if re.match("pool(?!-spawner)", (t / "comm").read_text())
    ]
    assert {os.sched_getscheduler(worker) for worker in workers} == {os.SCHED_BATCH}
    assert os.sched_getscheduler(process.pid) == os.SCHED_OTHER
    release.set()
    process.wait()

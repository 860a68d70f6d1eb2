"""Hoist never takes somebody else's file for its own, or believes what is out of date."""

import os
import threading

import pytest

from support import MIB, faults, make_tree, random_bytes, wait_for
from support.uploader import Uploader, outcomes

pytestmark = pytest.mark.servers("nginx")

HEADER = b"# the same licence header\n" * 12


@pytest.mark.parametrize("refusal", [faults.answer(403), faults.reset()], ids=["403", "reset"])
@pytest.mark.parametrize("then", ["nothing", "touch", "unlink"])
def test_a_file_that_starts_like_our_failed_one_is_left_alone(
    hoist, target, proxy, tmp_path, refusal, then
):
    top = make_tree(tmp_path / "top", {"a.c": HEADER + b"mine\n" * 300})
    proxy.on(refusal, method="PUT", times=None)
    hoist.upload(top, to=target, status=1)

    theirs = {"top/a.c": HEADER + b"theirs\n" * 50}
    target.seed(theirs)
    proxy.clear()
    if then != "nothing":
        getattr(top / "a.c", then)()
    hoist.retry(to=target, status=1)
    hoist.run("clear", "--all", to=target)
    target.assert_holds(theirs)


@pytest.mark.servers("nginx", "minio")
def test_replace_for_all_lets_no_file_replace_another_of_the_upload(hoist, target, tmp_path):
    source = make_tree(tmp_path / "source", {"a/x": b"AAAA", "b/x": b"BBBB"})
    target.seed({"x": b"old"})
    hoist.upload(source / "a/x", source / "b/x", to=target, status=1)
    for _ in range(2):
        result = hoist.retry("--on-conflict=replace", to=target, status=1)
        first_won = result.rows[0]["state"] == "completed"
        assert result.count("state") == {"completed": 1, "failed": 1}
        target.assert_holds({"x": b"AAAA" if first_won else b"BBBB"})


def test_an_edit_before_the_check_is_not_taken_for_our_faulty_copy(hoist, target, proxy, tmp_path):
    def edit(request):
        reply = request.forward()
        target.seed({"top/a": b"a colleague's edit"})
        return reply

    top = make_tree(tmp_path / "top", {"a": b"mine", "z": b"last"})
    os.utime(top / "a", (10**9, 10**9))
    proxy.on(edit, method="PUT", path="/a$")
    assert hoist.upload(top, to=target, status=1)["top/a"]["code"] == "mismatch"
    assert hoist.retry(to=target, status=1)["top/a"]["code"] == "exists"
    target.assert_holds({"top/a": b"a colleague's edit", "top/z": b"last"})


def test_a_new_drop_does_not_rely_on_a_listing_from_before_it(hoist, target, proxy, tmp_path):
    source = make_tree(tmp_path / "source", {"slow": b"1", "one/x": b"first", "two/x": b"second"})
    target.create()
    release = threading.Event()
    rule = proxy.on(faults.hold_reply(release), method="PUT")
    with Uploader(hoist, target) as uploader:
        uploader("add", source / "slow", target.dest)
        wait_for(lambda: rule.hits, "the slow file")
        hoist.upload(source / "one/x", to=target)
        uploader("add", source / "two/x", target.dest)
        uploader.until(lambda state: outcomes(state).get("x") == "exists")
        release.set()
        uploader.settle()
    target.assert_holds({"slow": b"1", "x": b"first"})


@pytest.mark.servers("rclone")
@pytest.mark.parametrize("path", ["/top/$", "^/[^/]*/$"], ids=["dropped", "root"])
def test_one_wrong_404_does_not_make_a_folder_new(hoist, target, proxy, tmp_path, path):
    target.seed({"top/a": b"theirs"})
    rule = proxy.on(faults.answer(404), method="PROPFIND", path=path, after=path != "/top/$")
    result = hoist.upload(make_tree(tmp_path / "top", {"a": b"mine"}), to=target, status=1)
    assert (rule.hits, result["top/a"]["code"]) == (1, "exists")
    target.assert_holds({"top/a": b"theirs"})


@pytest.mark.servers("tus")
def test_an_upload_with_a_failed_row_is_no_proof_for_the_next(hoist, target, tmp_path):
    top = make_tree(tmp_path / "top", {"a": b"1", os.fsdecode(b"caf\xe9"): b"2"})
    hoist.upload(top, to=target, status=1)
    for stored in target.path.iterdir():
        stored.unlink()
    hoist.upload(top, to=target, status=1)
    target.assert_holds({"top/a": b"1"})


@pytest.mark.servers("apache")
def test_another_users_unfinished_upload_is_kept(hoist, target, proxy, tmp_path):
    top = make_tree(tmp_path / "top", {"a": b"1"})
    proxy.refuse()
    hoist.upload(top, "--give-up-after=1", to=target, env={"HOIST_USER": "other"}, status=1)
    proxy.accept()
    hoist.upload(top, to=target)
    hoist.run("status", status=1)


@pytest.mark.servers("nginx", "minio")
def test_an_edit_that_keeps_size_and_time_is_noticed(hoist, target, tmp_path):
    top = make_tree(tmp_path / "top", {"vault": random_bytes(17 * MIB)})
    os.utime(top / "vault", (10**9, 10**9))
    hoist.upload(top, to=target)

    with open(top / "vault", "r+b") as vault:
        vault.seek(MIB)
        vault.write(b"changed")
    os.utime(top / "vault", (10**9, 10**9))
    assert hoist.upload(top, to=target, status=1)["top/vault"]["code"] == "exists"

"""Nothing is replaced unasked, and knowing that is cheap."""

import os
import time

import pytest

from support import MIB, faults, files_of, random_bytes, random_tree, wait_for

from .checks import (
    ALREADY_THERE,
    LARGE,
    LAST_YEAR,
    SENT,
    content_requests,
    file_results,
    forget_journal,
    inside,
    photos,
)

pytestmark = pytest.mark.needs("conflicts")

MINE = {"a.txt": b"mine", "d/.hidden": b"mine too", "new": b"new"}
THEIRS = {"a.txt": b"theirs", "d/.hidden": b"also theirs", "unrelated": b"u"}
TAKEN = {"photos/a.txt": 1, "photos/d/.hidden": 1}


@pytest.fixture
def clashing(target, drop):
    target.seed(photos(THEIRS))
    return drop(MINE)


def test_a_taken_name_fails_and_holds_up_nothing(hoist, target, clashing):
    result = hoist.upload(clashing, "--max-failed", 1, "--parallel", 1, to=target, status=1)
    assert result.count("path", state="failed", code="exists") == TAKEN
    assert result["photos/d"]["result"] == "folder-found"
    target.assert_holds(photos(MINE | THEIRS))


def test_skip(hoist, target, clashing):
    result = hoist.upload(clashing, "--on-conflict", "skip", to=target)
    assert result.count("path", state="skipped", result="skipped-conflict") == TAKEN
    target.assert_holds(photos(MINE | THEIRS))


@pytest.mark.needs("replace")
def test_replace(hoist, target, clashing):
    assert file_results(hoist.upload(clashing, "--on-conflict", "replace", to=target)) <= SENT
    target.assert_holds(photos(THEIRS | MINE))


@pytest.mark.lacks("replace")
def test_replace_fails_where_it_cannot_be_done(hoist, target, clashing):
    result = hoist.upload(clashing, "--on-conflict", "replace", to=target, status=1)
    assert result.count("path", state="failed") == TAKEN
    target.assert_holds(photos(MINE | THEIRS))


def test_keep_both_makes_one_copy_however_often_it_runs(hoist, target, clashing):
    copies = {"a (2).txt": MINE["a.txt"], "d/.hidden (2)": MINE["d/.hidden"]}
    result = hoist.upload(clashing, "--on-conflict", "keep-both", to=target)
    assert result["photos/a.txt"]["stored_as"].endswith("a (2).txt")
    assert "stored_as" not in result["photos/new"]
    target.assert_holds(photos(MINE | THEIRS | copies))

    hoist.upload(clashing, "--on-conflict", "keep-both", to=target)
    target.assert_holds(photos(MINE | THEIRS | copies))


def test_keep_both_takes_no_name_that_another_file_has_or_needs(hoist, target, drop):
    theirs = {"a.txt": b"theirs", "a (2).txt": b"theirs too"}
    target.seed(photos(theirs))
    local = drop({"a.txt": b"mine", "a (3).txt": b"mine too"})
    result = hoist.upload(local, "--on-conflict", "keep-both", to=target)

    stored = files_of(target.read())
    assert sorted(stored.values()) == [b"mine", b"mine too", b"theirs", b"theirs too"]
    assert stored.items() >= files_of(photos(theirs)).items()
    name = os.path.basename(result["photos/a.txt"]["stored_as"])
    assert stored[f"photos/{name}"] == b"mine"


@pytest.mark.parametrize("choice", ["fail", "replace"])
def test_a_file_and_a_folder_never_replace_each_other(hoist, target, drop, choice):
    theirs = {"folder/inner": b"theirs", "file": b"theirs"}
    target.seed(photos(theirs))
    local = drop({"folder": b"mine", "file/inner": b"mine", "new": b"new"})
    result = hoist.upload(local, "--on-conflict", choice, to=target, status=1)

    assert result.count("path", code="exists") == {"photos/folder": 1, "photos/file": 1}
    target.assert_holds(photos(theirs | {"new": b"new"}))


def test_skipping_a_folder_accounts_for_its_contents(hoist, target, drop):
    target.seed({"photos/d": b"theirs"})
    result = hoist.upload(drop({"d/e/inner": b"mine"}), "--on-conflict", "skip", to=target)
    assert result["photos/d"]["result"] == "skipped-conflict"
    assert result.count("state").keys() == {"completed", "skipped"}
    target.assert_holds({"photos/d": b"theirs"})


def test_keep_both_parts_a_file_from_a_folder(hoist, target, drop):
    theirs = {"folder/inner": b"theirs", "file": b"theirs"}
    target.seed(photos(theirs))
    local = drop({"folder": b"mine", "file/d/inner": b"mine"})
    for _ in range(2):
        hoist.upload(local, "--on-conflict", "keep-both", to=target)
        target.assert_holds(photos(theirs | {"folder (2)": b"mine", "file (2)/d/inner": b"mine"}))


def test_a_taken_name_inside_a_hidden_folder(hoist, target, drop):
    theirs = {".git/objects/a": b"theirs", ".git/.b": b"theirs"}
    target.seed(photos(theirs))
    result = hoist.upload(drop(dict.fromkeys(theirs, b"mine")), to=target, status=1)
    assert result.count("code", state="failed") == {"exists": 2}
    target.assert_holds(photos(theirs))


@pytest.mark.servers("nginx", "apache", "rclone")
@pytest.mark.parametrize("name", [b"caf\xe9", b"a\x01b", b"a\nb", b"a&b<c", b"100%", b"]]>"])
def test_a_strangers_odd_name_does_not_spoil_a_listing(hoist, target, drop, name):
    theirs = {os.fsdecode(name): b"theirs", "z": b"theirs"}
    target.seed(photos(theirs))
    result = hoist.upload(drop({"new": b"new", "z": b"mine"}), to=target, status=1)
    assert result.count("code", state="failed") == {"exists": 1}
    target.assert_holds(photos(theirs | {"new": b"new"}))


def test_a_dry_run_tells_and_changes_nothing(hoist, target, clashing, drop):
    drop({"fresh/b": b"b"})
    result = hoist.upload(clashing, "--dry-run", to=target, status=None)
    assert result.count("path", code="exists") == TAKEN
    assert result["photos/new"]["result"] == result["photos/fresh/b"]["result"] == "would-send"
    if "replace" in target.server.features:
        result = hoist.upload(clashing, "--dry-run", "--on-conflict", "replace", to=target)
        assert result.count("path", result="would-replace") == TAKEN
    hoist.upload(clashing, "--dry-run", to=inside(hoist, target, "missing"))
    assert hoist.retry(to=target).rows == []
    target.assert_holds(photos(THEIRS))


def test_equal_bytes_are_proof_and_equal_size_is_not(hoist, target, drop):
    content = random_bytes(MIB)
    theirs = {"same": content, "last-byte": content + b"1", "small": b"1111", "empty": b""}
    target.seed(photos(theirs))
    local = drop(theirs | {"last-byte": content + b"2", "small": b"2222"})
    result = hoist.upload(local, to=target, status=1)

    assert {result["photos/same"]["result"], result["photos/empty"]["result"]} <= ALREADY_THERE
    assert result.count("path", code="exists") == {"photos/last-byte": 1, "photos/small": 1}
    target.assert_holds(photos(theirs))


VAULT = random_bytes(MIB)


@pytest.fixture
def changed_vault(hoist, target, drop):
    """An encrypted container that has changed deep inside, and kept its size and time. The server
    has the old one, and the journal knows of neither."""
    local = drop({"vault": VAULT + b"1"})
    os.utime(local / "vault", (LAST_YEAR, LAST_YEAR))
    hoist.upload(local, to=target)
    forget_journal(hoist)
    (local / "vault").write_bytes(VAULT + b"2")
    os.utime(local / "vault", (LAST_YEAR, LAST_YEAR))
    return local


def test_equal_size_and_time_are_no_proof_of_a_strangers_copy(hoist, target, changed_vault):
    assert hoist.upload(changed_vault, to=target, status=1)["photos/vault"]["code"] == "exists"
    target.assert_holds({"photos/vault": VAULT + b"1"})


@pytest.mark.servers("nginx")
def test_a_replacement_that_is_tried_again_does_not_go_by_time(hoist, target, proxy, changed_vault):
    rule = proxy.on(faults.answer(500), method="PUT")
    hoist.upload(changed_vault, "--on-conflict", "replace", to=target)
    assert rule.hits
    target.assert_holds({"photos/vault": VAULT + b"2"})


@pytest.mark.servers("nginx")
def test_a_lost_reply_does_not_make_it_read_a_large_file_back(hoist, target, proxy, drop):
    local = drop({"video": random_bytes(LARGE)})
    os.utime(local / "video", (LAST_YEAR, LAST_YEAR))
    proxy.on(faults.drop_reply(), method="MOVE")
    # All but the start of the download is withheld.
    proxy.on(lambda request: request.reply(request.forward(), cut_at=MIB) or request.wait(), "GET")
    assert file_results(hoist.upload(local, to=target)) <= SENT | {"same-time"}
    assert len(proxy.requests("PUT")) == 1


@pytest.mark.servers("nginx")
def test_a_name_that_is_taken_during_an_upload_is_a_conflict(hoist, target, proxy, drop):
    """nginx ignores If-None-Match, so only a new listing can tell."""

    def take_the_next_name(request):
        target.seed({"photos/b" if request.path.endswith("/a") else "photos/a": b"theirs"})
        # The listing has to outlive its 2 s, or twenty times what it took.
        time.sleep(max(2.1, 20 * (request.time - proxy.requests("PROPFIND")[-2].time)))
        return request.forward()

    target.seed({"photos/old": b"old"})
    proxy.on(take_the_next_name, method="PUT")
    result = hoist.upload(drop({"a": b"mine", "b": b"mine"}), "--parallel=1", to=target, status=1)
    assert result.count("code", state="failed") == {"exists": 1}
    assert sorted(files_of(target.read()).values()) == [b"mine", b"old", b"theirs"]


def test_our_own_upload_is_no_proof_once_either_side_has_changed(hoist, target, drop):
    tree = {"here": b"1111", "there": b"1111", "neither": b"1111"}
    local = drop(tree)
    hoist.upload(local, to=target)
    (local / "here").write_bytes(b"2222")
    os.utime(local / "here", (1_600_000_000, 1_600_000_000))
    target.seed({"photos/there": b"3333"})
    result = hoist.upload(local, to=target, status=1)

    assert result.count("path", code="exists") == {"photos/here": 1, "photos/there": 1}
    assert result["photos/neither"]["result"] in ALREADY_THERE
    target.assert_holds(photos(tree | {"there": b"3333"}))


def test_our_own_upload_is_no_proof_in_another_folder(hoist, target, drop):
    local = drop({"a": b"a"})
    hoist.upload(local, to=inside(hoist, target, "one"))
    assert file_results(hoist.upload(local, to=inside(hoist, target, "two"))) <= SENT
    target.assert_holds({"one/photos/a": b"a", "two/photos/a": b"a"})


@pytest.mark.servers("nginx", "apache", "rclone")
def test_what_was_deleted_on_the_server_is_sent_again(hoist, target, drop):
    local = drop(MINE)
    hoist.upload(local, to=target)
    (target.path / "photos/d/.hidden").unlink()
    (target.path / "photos/a.txt").unlink()
    hoist.upload(local, to=target)
    target.assert_holds(photos(MINE))


@pytest.mark.needs("parts")
def test_a_file_sent_in_parts_is_recognised_without_the_journal(hoist, target, drop):
    local = drop({"large": random_bytes(LARGE)})
    hoist.upload(local, to=target)
    forget_journal(hoist)
    assert file_results(hoist.upload(local, to=target)) <= ALREADY_THERE


def test_a_listing_that_fails_is_not_taken_for_an_empty_folder(hoist, target, proxy, clashing):
    rule = proxy.on(faults.answer(500), method="PROPFIND|GET|HEAD", after=1, times=None)
    hoist.upload(clashing, "--give-up-after", 1, to=target, status=1)
    assert rule.hits
    assert target.read().items() >= photos(THEIRS).items()


@pytest.mark.servers("apache", "nextcloud", "minio")
def test_a_name_that_is_taken_at_the_last_moment_is_a_conflict(hoist, target, proxy, drop):
    def get_there_first(request):
        target.seed({"photos/a": b"theirs"})
        return request.forward()

    proxy.on(get_there_first, when=target.carries_content)
    assert hoist.upload(drop({"a": b"mine"}), to=target, status=1)["photos/a"]["code"] == "exists"
    target.assert_holds({"photos/a": b"theirs"})


@pytest.mark.servers("nginx", "rclone", "apache")
@pytest.mark.parametrize("mine", [b"mine", b""])
def test_the_last_moment_is_guarded_in_a_folder_that_others_use(hoist, target, proxy, drop, mine):
    def get_there_first(request):
        target.seed({"photos/a": b"theirs"})
        return request.forward()

    target.seed({"photos/old": b"old"})
    proxy.on(get_there_first, method="PUT")
    assert hoist.upload(drop({"a": mine}), to=target, status=1)["photos/a"]["code"] == "exists"
    target.assert_holds({"photos/a": b"theirs", "photos/old": b"old"})


@pytest.mark.needs("replace")
def test_a_replacement_that_breaks_off_leaves_the_old_file(hoist, target, proxy, drop):
    old, new = random_bytes(200_000, "old"), random_bytes(300_000, "new")
    target.seed({"photos/a": old})
    proxy.on(faults.cut(0.95), when=target.carries_content, times=None)
    options = ["--on-conflict", "replace", "--give-up-after", 1]
    hoist.upload(drop({"a": new}), *options, to=target, status=1)
    assert target.read()["photos/a"] == old

    proxy.clear()
    hoist.retry(to=target)
    target.assert_holds({"photos/a": new})


@pytest.mark.servers("nginx", "minio")
def test_a_tree_that_is_there_is_listed_ahead_of_its_folders(hoist, target, proxy, drop):
    tree = {"a/b/c/d/file": b"1"}
    hoist.upload(drop(tree), to=target)

    def lists(folder):
        return lambda request: (request.query.get("prefix") or request.path).endswith(folder)

    def wait_for_the_deepest(request):
        wait_for(lambda: proxy.requests(when=lists("/d/")), "the deepest listing")
        return request.forward()

    proxy.clear()
    rule = proxy.on(wait_for_the_deepest, when=lists("photos/a/"))
    result = hoist.upload(drop({"a/new/deeper/file": b"2"}), to=target)
    assert rule.hits
    assert len(proxy.requests(when=lists("/d/"))) == 1
    assert result.count("result", kind="folder") == {"folder-found": 5, "folder-made": 2}
    target.assert_holds(photos(tree | {"a/new/deeper/file": b"2"}))


def test_safety_takes_few_requests(hoist, target, proxy, drop):
    folders = 20
    tree = random_tree(10 * folders, folders - 1)
    local = drop(tree)
    hoist.upload(local, to=target)
    assert len(proxy.log) <= 1.25 * len(photos(tree))

    proxy.clear()
    assert file_results(hoist.upload(local, to=target)) <= ALREADY_THERE
    assert content_requests(proxy, target) == []
    # Beyond the listings: meeting the server, and finding the dropped folder on it.
    assert len(proxy.log) <= folders + 5

    proxy.clear()
    added = {f"folder0/added{number}": b"added" for number in range(10)}
    hoist.upload(drop(added), to=target)
    assert len(content_requests(proxy, target)) == 10
    target.assert_holds(photos(tree | added))

"""Names, sizes and kinds of entry."""

import os
from pathlib import Path

import pytest

from support import (
    FOLDER,
    MIB,
    faults,
    files_of,
    random_bytes,
    random_tree,
    read_tree,
    under,
    with_parents,
)

from .checks import (
    ALREADY_THERE,
    LARGE,
    LAST_YEAR,
    SENT,
    as_stored,
    assert_rows_are_true,
    content_requests,
    file_results,
    forget_journal,
    inside,
    photos,
)

AWKWARD_NAMES = [
    *("shoot #1/a#1.jpg", "a+b", "a b", "a?b", "a$@&=b", "<b>x", '"q".txt', "it's", "a;b,c", "~a"),
    *(".hidden", ".config/.inner", "100%", "%41", "A", "%2F", "a:b", "[a]{b}", "{name}", "a*b|c"),
    *("-rf", "null", "a&amp;b", "+ +/+", "фото/снимок.jpg", "写真.jpg", "صورة.jpg", "🙂.png"),
]
NEAR_TWINS = {
    "spaces": [" a.txt", "a.txt ", "a.txt", " d/a", "d /a", "d/a", " "],
    "case": ["a.txt", "A.TXT", "d/a", "D/a"],
    "accents": ["caf\u00e9", "cafe\u0301"],
    "dots": ["a", "a.", "...", "a.part", ".htaccess"],
    "backslashes": ["a\\b", "a/b", "b", "..\\c"],
    "controls": ["ab", "a\nb", "a\rb", "a\tb", "a\x01b", "a\r\nX-Extra: 1", "d\n/a", "a\x1b[2Jb"],
    "lengths": ["n" * 255, "n" * 254, "é" * 127],
}


def named(names):
    return {name: f"this is {name}".encode() for name in names}


def test_a_tree_arrives_and_every_entry_has_a_row(hoist, target, drop):
    tree = random_tree(30, folders=5) | {"empty": b"", "one": b"1"}
    result = hoist.upload(drop(tree), to=target)

    target.assert_holds(photos(tree))
    paths = [row["path"] for row in result.rows]
    assert sorted(paths) == sorted(with_parents(photos(tree)))
    for path, content in files_of(photos(tree)).items():
        assert paths.index(path) > paths.index(os.path.dirname(path))
        assert (result[path]["state"], result[path]["size"]) == ("completed", len(content))
    assert file_results(result) <= SENT


def test_rows_say_what_was_checked(hoist, target, drop):
    result = hoist.upload(drop({"a": b"a"}), to=target)
    if "hash" in target.server.features:
        assert result["photos/a"]["result"] == "hash-checked"
    else:
        assert result["photos/a"]["result"] == "size-checked"


@pytest.mark.servers("nginx", "nginx-h2", "apache", "minio", "try-out")
def test_the_kernel_headers_arrive(hoist, target):
    headers = Path("/usr/include/linux")
    hoist.upload(headers, to=target)
    target.assert_holds(under("linux", read_tree(headers)))


def test_loose_files_and_folders_arrive_side_by_side(hoist, target, drop):
    local = drop({"a.txt": b"a", "b/c.txt": b"c", "d/e.txt": b"e", "not-dropped": b"x"})
    hoist.upload("a.txt", "b/", "./b/../d/.", to=target, cwd=local)
    target.assert_holds({"a.txt": b"a", "b/c.txt": b"c", "d/e.txt": b"e"})


@pytest.mark.needs("folders")
def test_a_missing_destination_folder_is_made(hoist, target, drop):
    hoist.upload(drop({"a": b"a"}), to=inside(hoist, target, "new one/deeper"))
    target.assert_holds({"new one/deeper/photos/a": b"a"})


def test_awkward_names_arrive_exactly(hoist, target, drop):
    hoist.upload(drop(named(AWKWARD_NAMES)), to=target)
    target.assert_holds(photos(named(AWKWARD_NAMES)))


@pytest.mark.needs("conflicts")
def test_awkward_names_are_recognised_on_a_second_drop(hoist, target, drop):
    tree = named([*AWKWARD_NAMES, "from a Mac/cafe\u0301/re\u0301sume\u0301"])
    local = drop(tree)
    hoist.upload(local, to=target)
    assert file_results(hoist.upload(local, to=target)) <= ALREADY_THERE
    forget_journal(hoist)
    assert file_results(hoist.upload(local, to=target)) <= ALREADY_THERE
    target.assert_holds({as_stored(target, path): data for path, data in photos(tree).items()})


@pytest.mark.lacks("conflicts")
def test_without_listings_a_second_drop_sends_only_what_is_new(hoist, target, drop):
    tree = random_tree(5, folders=1)
    hoist.upload(drop(tree), to=target)
    hoist.upload(drop({"new": b"new"}), to=target)
    target.assert_holds(photos(tree | {"new": b"new"}))


@pytest.mark.parametrize("kind", NEAR_TWINS)
def test_two_names_never_become_one(hoist, target, drop, kind):
    tree = named(["plain", *NEAR_TWINS[kind]])
    result = hoist.upload(drop(tree), to=target, status=None)

    assert result["photos/plain"]["state"] == "completed"
    assert "\x1b" not in result.stdout + result.stderr
    refused = [row["path"] + "/" for row in result.where(kind="folder", state="failed")]
    sendable = {k: v for k, v in photos(tree).items() if not k.startswith(tuple(refused))}
    if refused:
        assert result.status == 1
        result.status = int(bool(result.where(kind="file", state="failed")))
    assert_rows_are_true(result, target, sendable)


def test_a_name_that_is_not_utf8_fails_saying_so(hoist, target, drop):
    latin1 = os.fsdecode(b"caf\xe9.jpg")
    result = hoist.upload(drop({latin1: b"x", "café.jpg": b"y"}), to=target, status=1)

    [row] = result.where(state="failed")
    assert row["code"] == "bad-name"
    assert "UTF-8" in row["error"]
    result.stdout.encode("utf-8", errors="strict")
    target.assert_holds({"photos/café.jpg": b"y"})


@pytest.mark.needs("parts")
@pytest.mark.parametrize("cap", [6 * MIB, pytest.param(1000 * MIB, marks=pytest.mark.full_size)])
def test_sizes_around_a_part_arrive_with_no_empty_part(hoist, target, proxy, drop, cap):
    first = {"large": random_bytes(min(2 * cap, 80 * MIB))}
    proxy.on(faults.cap(cap), times=None)
    hoist.upload(drop(first, "first"), to=target)
    part = max(r.length for r in content_requests(proxy, target) if r.server_status)

    proxy.clear()
    tree = {str(size): random_bytes(size) for size in (1, part - 1, part, part + 1, 2 * part)}
    hoist.upload(drop(tree), to=target)
    target.assert_holds(under("first", first) | photos(tree))
    # Which also shows that the cap is remembered.
    assert all(0 < request.length <= cap for request in content_requests(proxy, target))


@pytest.mark.lacks("parts")
def test_a_large_file_arrives(hoist, target, drop):
    tree = {"large": random_bytes(LARGE), "medium": random_bytes(MIB)}
    hoist.upload(drop(tree), to=target)
    target.assert_holds(photos(tree))


def test_empty_folders_are_made_or_reported(hoist, target, drop):
    tree = {"d/empty/deeper": FOLDER, "a": b"a"}
    row = hoist.upload(drop(tree), to=target)["photos/d/empty/deeper"]

    target.assert_holds(photos(tree))
    if "folders" in target.server.features:
        assert (row["state"], row["result"]) == ("completed", "folder-made")
    else:
        assert (row["state"], row["result"]) == ("skipped", "skipped-no-folders")


def test_entries_that_cannot_be_sent_get_a_row_each(hoist, target, drop):
    tree = random_tree(100, folders=3)
    local = drop(tree | {"locked/a": b"a", "secret": b"s"})
    (local / "dangling").symlink_to("nowhere")
    os.mkfifo(local / "fifo")
    (local / "locked").chmod(0)
    (local / "secret").chmod(0)
    hoist.obey_permissions()
    try:
        result = hoist.upload(local, to=target, status=1)
    finally:
        (local / "locked").chmod(0o700)

    assert files_of(target.read()) == files_of(photos(tree))
    assert result["photos/dangling"]["result"] == "skipped-link"
    assert result["photos/fifo"]["result"] == "skipped-special"
    assert result.count("state", kind="other") == {"skipped": 2}
    assert result.count("path", code="unreadable") == {"photos/locked": 1, "photos/secret": 1}


def test_only_a_link_that_is_itself_dropped_is_followed(hoist, target, drop):
    outside = drop({"private": b"p", "folder/a": b"a"}, "outside")
    local = drop({"d/e/a": b"a"})
    (local / "d/e/up").symlink_to("..")
    (local / "out").symlink_to(outside / "private")
    (local.parent / "shortcut").symlink_to(outside / "folder")
    (local.parent / "alias").symlink_to(local / "d/e/a")
    result = hoist.upload(local, local.parent / "shortcut", local.parent / "alias", to=target)

    assert result.count("path", result="skipped-link") == {"photos/d/e/up": 1, "photos/out": 1}
    target.assert_holds({"photos/d/e/a": b"a", "shortcut/a": b"a", "alias": b"a"})


@pytest.mark.servers("nginx")
def test_excluded_entries_are_counted_as_skipped(hoist, target, drop):
    local = drop({"a.jpg": b"a", "a.tmp": b"t", "d/b.tmp": b"t", "d/b": b"b", "cache/c": b"c"})
    result = hoist.upload(local, "--exclude", "*.tmp", "--exclude", "cache", to=target)

    skipped = result.count("path", state="skipped", result="skipped-excluded")
    assert skipped.keys() == {"photos/a.tmp", "photos/d/b.tmp", "photos/cache"}
    target.assert_holds(photos({"a.jpg": b"a", "d/b": b"b"}))


@pytest.mark.needs("mtime")
def test_modification_times_are_kept(hoist, target, drop):
    hoist.upload(drop({"small": b"a", "large": random_bytes(LARGE)}), to=target)
    assert target.mtime("photos/small") == target.mtime("photos/large") == LAST_YEAR


def test_files_with_odd_times_arrive(hoist, target, drop):
    times = {"epoch": 0, "before": -86400, "next-day": 86400, "future": 4_200_000_000}
    local = drop(named(times))
    for name, seconds in times.items():
        os.utime(local / name, (seconds, seconds))
    hoist.upload(local, to=target)
    target.assert_holds(photos(named(times)))


@pytest.mark.parametrize("also", ["photos", "photos/sub", "photos/sub/b"])
def test_what_is_dropped_twice_is_sent_once(hoist, target, proxy, drop, also):
    tree = {"a": b"a", "sub/b": b"b"}
    local = drop(tree)
    hoist.upload(local, local.parent / also, to=target)

    target.assert_holds(photos(tree))
    assert len(content_requests(proxy, target)) == 2


@pytest.mark.needs("conflicts")
def test_two_folders_of_one_name_do_not_replace_each_other(hoist, target, drop):
    first = drop({"same": b"first", "a": b"a"}, "one/photos")
    second = drop({"same": b"other", "b": b"b"}, "two/photos")
    # Nor may equal sizes and times make one pass for the other.
    result = hoist.upload(first, second, to=target, status=1)

    rows = result.where(path="photos/same")
    assert sorted(row["state"] for row in rows) == ["completed", "failed"]
    assert result.count("code", state="failed") == {"exists": 1}
    stored = target.read()["photos/same"]
    assert stored in (b"first", b"other")
    target.assert_holds(photos({"same": stored, "a": b"a", "b": b"b"}))


@pytest.mark.servers("nginx", "apache", "rclone")
def test_a_small_file_is_moved_into_place_only_where_a_put_could_overwrite(
    hoist, target, proxy, drop
):
    tree = {"a": b"1", "old/b": b"2"}
    hoist.upload(drop(tree), to=target)
    assert (len(proxy.requests("PUT")), len(proxy.requests("MOVE"))) == (2, 0)

    tree |= {"old/c": b"3", "new/d": b"4"}
    hoist.upload(drop(tree), to=target)
    moves = 0 if target.server.name == "apache" else 1
    assert (len(proxy.requests("PUT")), len(proxy.requests("MOVE"))) == (4, moves)
    target.assert_holds(photos(tree))

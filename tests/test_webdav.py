"""What each WebDAV server's own answers come to, one call at a time."""

import os

import pytest

from servers.webdav import Nginx
from support import FOLDER, MIB, faults, random_bytes

pytestmark = pytest.mark.servers("nginx", "apache", "rclone", "nextcloud")

MTIME = 1_500_000_000


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "file"
    path.write_bytes(b"new")
    os.utime(path, (MTIME, MTIME))
    return path


def test_listing_and_stat_agree_on_awkward_names(drivers, target, file):
    names = ["a b", "a+b", "a%41", "a#1?", "<&>\"'", "é日本", " lead", "trail ", "a;b=c", "~"]
    names += [] if target.server.name == "nextcloud" else ["back\\slash"]
    dav = drivers.open(target)
    dav.call("mkdir", "shoot #1")
    receipts = {name: dav.call("put", f"shoot #1/{name}", file) for name in names}

    listing = dav.call("look", "shoot #1/").result
    assert sorted(listing) == sorted(os.listdir(target.path / "shoot #1")) == sorted(names)
    for name in names:
        assert dav.call("look", f"shoot #1/{name}").result == {name: listing[name]}
        assert listing[name]["size"] == 3
        assert receipts[name].version in (None, listing[name]["version"])
    assert dav.call("look").result["shoot #1"]["folder"]
    assert dav.call("look", "shoot #1").result["shoot #1"]["folder"]


def test_dotfiles_are_found_by_stat(drivers, target):
    target.seed({".hidden": b"12"})
    assert drivers.open(target).call("look", ".hidden").result[".hidden"]["size"] == 2


@pytest.mark.servers("nginx", "apache")
def test_a_name_that_is_not_utf8_spoils_no_listing(drivers, target):
    target.seed({"good": b"1", os.fsdecode(b"caf\xe9"): b"2"})
    assert sorted(drivers.open(target).call("look").result) == ["caf\ufffd", "good"]


@pytest.mark.servers("nginx", "apache", "nextcloud")
def test_a_time_is_reported_only_where_it_can_be_kept(drivers, target, file):
    dav = drivers.open(target)
    dav.call("put", "small", file)
    dav.call("parts", "large", file)
    dav.call("finish", "large", file)
    expected = MTIME if "mtime" in target.server.features else 0
    assert [entry["mtime"] for entry in dav.call("look").result.values()] == [expected] * 2


def test_what_is_missing_is_not_found(drivers, target, file):
    target.seed({"file": b"old"})
    dav = drivers.open(target)
    paths = ["gone", "gone/", "gone/a", "file/", "file/a"]
    assert {p: dav.attempt("look", p).error for p in paths} == dict.fromkeys(paths, "NOT_FOUND")
    for path in ["gone/a", "file/a"]:
        assert dav.attempt("put", path, file).error == "NOT_FOUND"
        assert dav.attempt("mkdir", path).error == "NOT_FOUND"
        dav.call("abort", path)
    assert dav.attempt("finish", "a", file).error == "PARTS_GONE"
    assert dav.attempt("finish", "file", file, replace=True).error == "PARTS_GONE"
    target.assert_holds({"file": b"old"})


def test_taken_names_are_left_alone(drivers, target, file):
    tree = {"file": b"old", "full/a": b"1", "empty": FOLDER}
    target.seed(tree)
    dav = drivers.open(target)
    assert dav.attempt("mkdir", "full").error in ("EXISTS", None)
    assert dav.attempt("mkdir", "file").error == "EXISTS"
    dav.call("parts", "file", file)
    assert dav.attempt("finish", "file", file).error == "EXISTS"
    for name in ["full", "empty"]:
        for replace in [False, True]:
            assert dav.attempt("put", name, file, replace).error == "EXISTS"
            assert dav.attempt("finish", name, file, replace).error == "EXISTS"
    dav.call("abort", "file")
    target.assert_holds(tree)


def test_a_replacement_appears_in_one_step(drivers, target, file):
    target.seed({"a": b"old"})
    dav = drivers.open(target)
    dav.call("parts", "a", file, replace=True)
    assert target.read()["a"] == b"old"
    dav.call("finish", "a", file, replace=True)
    target.assert_holds({"a": b"new"})


@pytest.mark.servers("nginx")
def test_a_damaged_replacement_does_not_take_the_place(drivers, target, proxy, file):
    target.seed({"a": b"old"})
    proxy.on(faults.alter_body(lambda body: body[:-1]), "PUT")
    dav = drivers.open(target)
    dav.call("parts", "a", file, replace=True)
    assert dav.attempt("finish", "a", file, replace=True).error == "PARTS_GONE"
    assert target.read()["a"] == b"old"


def test_a_missing_root_is_made_with_the_folders_above(drivers, target):
    dav = drivers.open(target, target.below("a b/c/d").dest.rstrip("/"))
    assert target.read() == {}
    assert dav.attempt("look").error == "NOT_FOUND"
    dav.call("mkdir")
    assert dav.call("look").result == {}
    target.assert_holds({"a b/c/d": FOLDER})


@pytest.mark.servers("nginx")
def test_a_root_that_has_moved_is_followed_once(drivers, target, proxy, file):
    proxy.on(faults.answer(301, {"Location": target.dest}), path="^/old/$", times=None)
    dav = drivers.open(target, f"{proxy.url}/old/new")
    dav.call("mkdir")
    dav.call("parts", "a", file)
    dav.call("finish", "a", file)
    target.assert_holds({"new/a": b"new"})


@pytest.mark.servers("nginx")
def test_odd_statuses_pass_for_neither_success_nor_absence(drivers, target, proxy, file):
    dav = drivers.open(target)
    proxy.on(faults.answer(207), "MOVE")
    assert dav.attempt("finish", "a", file).error == "SERVER"
    proxy.on(faults.answer(400), "PROPFIND")
    assert dav.attempt("look").error == "FAILED"


@pytest.mark.servers("nginx")
def test_an_address_that_is_no_webdav_folder_is_named_as_such(drivers, target, proxy):
    target.seed({"file": b"1"})
    assert drivers.start(target, target.dest + "file").attempt("open").error == "SETUP"
    for status in [404, 405, 501]:
        proxy.clear()
        proxy.on(faults.answer(status), times=None)
        assert drivers.start(target).attempt("open").error == "SETUP"


@pytest.mark.servers("nginx")
def test_names_that_cannot_arrive_are_refused_with_the_reason(drivers, target, file):
    dav = drivers.open(target)
    assert "U+000A" in dav.attempt("put", "a\nb", file).message
    assert dav.attempt("put", "é" * 128, file).error == "BAD_NAME"
    dav.call("put", "x" * 255, file)


@pytest.mark.servers("nginx-https")
def test_moving_works_behind_a_proxy_that_ends_tls(drivers, target, proxy, file):
    def knows_only_http(request):
        if request.headers["Destination"].startswith("https:"):
            return faults.answer(400)(request)
        request.headers.replace_header("Destination", "https" + request.headers["Destination"][4:])
        return request.forward()

    proxy.on(knows_only_http, "MOVE", times=None)
    dav = drivers.open(target)
    for name in "ab":
        dav.call("parts", name, file)
        dav.call("finish", name, file)
    assert [request.status for request in proxy.requests("MOVE")] == [400, 204, 204]
    target.assert_holds({"a": b"new", "b": b"new"})


@pytest.mark.parametrize("tls", [False, True])
def test_nginx_default_limit_is_reported_before_the_body_is_sent(drivers, tmp_path, tls):
    large = tmp_path / "large"
    large.write_bytes(random_bytes(MIB))
    os.truncate(large, 50_000 * MIB)
    settings = {"settings": "", "tls": tls, "listen_options": "ssl" * tls}
    with type("Limited", (Nginx,), settings)() as server:
        answer = drivers.open(server.target()).attempt("put", "large", large)
    assert (answer.error, answer.progress) == ("TOO_LARGE", 0)

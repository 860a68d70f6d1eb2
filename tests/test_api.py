"""What is particular to API profiles. The conformance suite covers the rest, on SeaweedFS."""

import json

import pytest

from support import FOLDER, MIB, Proxy, faults, make_tree, random_bytes, under
from support import with_parents as complete
from support.drive import TOKEN, Drive, example_profile

NAMES = ["a b", "a+b&c=d?#%41", '"q" \\.txt', "{name}", "é語", "a;b"]
TREE = {f"{name}/{name}": name.encode() for name in NAMES} | {"empty": b"", "hollow": FOLDER}
UPLOADS = {
    "form": {},
    "json": {
        "form": None,
        "json": {"file": "{content}", "name": "{name}", "parent": "{folder_id}"},
    },
    "raw": {"form": None, "url": "/files?parent={folder_id}", "headers": {"X-Name": "{name:url}"}},
}


def merged(old, changes):
    """None removes a member."""
    if not isinstance(old, dict) or not isinstance(changes, dict):
        return changes
    both = old | {key: merged(old.get(key), value) for key, value in changes.items()}
    return {key: value for key, value in both.items() if value is not None}


@pytest.fixture
def drive():
    with Drive() as running:
        yield running


@pytest.fixture
def gateway(drive):
    with Proxy(drive.server_port) as running:
        yield running


@pytest.fixture
def send(hoist, gateway, tmp_path):
    """Uploads a tree as `photos`, with the manual's first profile and changes to it."""

    def run(tree, *args, status=0, token=TOKEN, **changes):
        profile = tmp_path / "profile.json"
        profile.write_text(json.dumps(merged(example_profile(gateway.url), changes)))
        local = make_tree(tmp_path / "photos", tree)
        env = {"HOIST_PASSWORD": token}
        return hoist.upload(local, *args, to=str(profile), env=env, status=status)

    return run


def seed(drive, files):
    folder = drive.add("root", "photos", FOLDER)
    for name, content in files.items():
        drive.add(folder.id, name, content)


@pytest.mark.parametrize("body", UPLOADS)
def test_each_kind_of_body_carries_names_and_bytes(send, drive, gateway, body):
    tree = TREE | {f"size{n}": random_bytes(n) for n in (1, 2, 3, MIB + 1)}
    result = send(tree, upload=UPLOADS[body])
    assert drive.read() == under("photos", complete(tree))
    assert set(result.count("result", kind="file")) == {"size-checked"}

    gateway.clear()
    send({}, upload=UPLOADS[body])
    assert not gateway.requests("POST")


@pytest.mark.parametrize("position", ["cursor", "page", "offset"])
def test_a_conflict_on_a_later_page_is_seen(send, drive, position):
    drive.taken_name = "replace"
    theirs = {f"{n}": b"theirs" for n in range(7)}
    seed(drive, theirs)
    listing = {
        "url": f"/folders/{{folder_id}}/items?{position}={{{position}}}",
        "reply": {} if position == "cursor" else {"cursor": None},
    }
    result = send({"6": b"mine!!", "new": b"new"}, list=listing, status=1)
    assert result["photos/6"]["code"] == "exists"
    assert drive.read() == under("photos", theirs | {"new": b"new"})


def test_a_mistyped_cursor_hides_no_name(send, drive):
    drive.taken_name = "replace"
    theirs = {f"{n}": b"theirs" for n in range(4)}
    seed(drive, theirs)
    result = send({"3": b"mine"}, list={"reply": {"cursor": "$.nxet"}}, status=1)
    assert "list.reply.cursor" in result["photos"]["error"]
    assert drive.read() == under("photos", theirs)


@pytest.mark.parametrize("ours", ["a.jpg", "d/b"])
def test_a_name_in_another_case_is_taken_unless_the_profile_knows_better(send, drive, ours):
    theirs = {"A.JPG": b"theirs", "D": FOLDER}
    seed(drive, theirs)
    result = send({ours: b"mine"}, status=1)
    assert "case_sensitive" in result["photos/" + ours.split("/")[0]]["error"]
    assert drive.read() == under("photos", theirs)

    send({}, case_sensitive=True)
    assert drive.read() == under("photos", complete(theirs | {ours: b"mine"}))


def test_names_of_one_upload_that_differ_in_case_can_both_be_kept(send, drive):
    send({"a": b"1", "A": b"2"}, "--on-conflict=keep-both")
    stored = drive.read()
    assert {path.lower() for path in stored} == {"photos", "photos/a", "photos/a (2)"}


BY_PAGE = {"url": "/folders/{folder_id}/items?page={page}", "reply": {"cursor": None}}


@pytest.mark.parametrize("hiccups", [0, 3])
def test_a_service_that_counts_pages_from_zero_hides_no_name(send, drive, gateway, hiccups):
    if hiccups:
        gateway.on(faults.answer(502), times=hiccups)
    drive.taken_name, drive.first_page = "replace", 0
    theirs = {f"{n}": b"theirs" for n in range(4)}
    seed(drive, theirs)
    result = send({"0": b"mine", "3": b"mine", "new": b"new"}, list=BY_PAGE, status=1)
    assert result.count("code", state="failed") == {"exists": 2}
    assert drive.read() == under("photos", theirs | {"new": b"new"})


@pytest.mark.parametrize(
    ("page_zero", "tries"),
    [
        (faults.answer(400), 1),
        (faults.answer(500), 4),
        (faults.answer(200, body=b'{"items": [{"name": "photos", "id": 1}], "next": null}'), 1),
    ],
    ids=["refused", "crash", "last page"],
)
def test_page_zero_is_left_alone_where_pages_count_from_one(send, drive, gateway, page_zero, tries):
    drive.taken_name = "replace"
    seed(drive, {"a": b"theirs"})
    rule = gateway.on(page_zero, when=lambda request: request.query.get("page") == "0", times=None)
    assert send({"a": b"mine"}, list=BY_PAGE, status=1)["photos/a"]["code"] == "exists"
    assert rule.hits == tries


@pytest.mark.parametrize("more", [None, "$.next"])
def test_404_for_a_later_page_hides_no_name(send, drive, gateway, more):
    """It ends the listing, unless the page before has promised more."""
    drive.taken_name = "replace"
    theirs = {f"{n}": b"theirs" for n in range(4)}
    seed(drive, theirs)
    gateway.on(
        faults.answer(404), when=lambda request: request.query.get("page") == "2", times=None
    )
    listing = BY_PAGE | {"reply": {"cursor": None, "more": more}}
    result = send({"0": b"mine"}, "--give-up-after=1", list=listing, status=1)
    assert (result["photos/0"].get("code") == "exists") == (more is None)
    assert drive.read() == under("photos", theirs)


def test_a_404_that_only_one_connection_gives_hides_no_name(send, drive, gateway):
    drive.taken_name = "replace"
    seed(drive, {"a": b"theirs"})
    kept_alive = {"when": lambda request: request.headers["Connection"] != "close"}
    rule = gateway.on(faults.answer(404), method="GET", times=None, after=2, **kept_alive)
    assert send({"a": b"mine"}, status=1)["photos/a"]["code"] == "exists"
    assert rule.hits > 0
    assert drive.read() == under("photos", {"a": b"theirs"})


def test_a_reason_that_is_not_text_is_shown_too(send, gateway):
    gateway.on(faults.answer(422, body=b'{"message": [{"loc": "parent"}]}'), path="/files$")
    assert '[{"loc":"parent"}]' in send({"a": b"a"}, status=1)["photos/a"]["error"]


@pytest.mark.parametrize("field", ["id", "size", "md5"])
def test_a_mistyped_place_in_the_reply_is_named(send, field):
    result = send({"a": b"a"}, upload={"reply": {field: "$.typo"}}, status=1)
    assert f"upload.reply.{field}" in result["photos/a"]["error"]


def test_a_mistyped_address_is_named(send, gateway):
    gateway.on(faults.answer(404), path="/files$", times=None)
    assert "upload.url" in send({"a": b"a"}, status=1)["photos/a"]["error"]


def test_files_are_read_back_and_replaced_by_id(send, drive):
    seed(drive, {"same": b"same", "other": b"old"})
    result = send(
        {"same": b"same", "other": b"new"},
        "--on-conflict=replace",
        list={"reply": {"md5": None}},
        download={"method": "GET", "url": "/files/{id}"},
        replace={"method": "PUT", "url": "/files/{id}", "reply": {"md5": "$.md5"}},
    )
    assert result["photos/same"]["result"] == "same-bytes"
    assert result["photos/other"]["result"] == "hash-checked"
    assert drive.read() == under("photos", {"same": b"same", "other": b"new"})


def test_replace_is_refused_where_the_profile_has_none(send, drive):
    seed(drive, {"a": b"old"})
    assert send({"a": b"new"}, "--on-conflict=replace", status=1)["photos/a"]["state"] == "failed"
    assert drive.read() == under("photos", {"a": b"old"})


@pytest.mark.parametrize("path", ["/folders$", "/files$"])
def test_a_lost_reply_makes_nothing_twice(send, drive, gateway, path):
    rule = gateway.on(faults.drop_reply(), method="POST", path=path)
    send({"d/a": b"a"})
    assert rule.hits == 1
    assert drive.read() == under("photos", complete({"d/a": b"a"}))


def test_two_requests_are_enough(send, drive, gateway):
    changes = {"list": None, "taken_name": "refuse", "upload": {"reply": None}}
    result = send(TREE, **changes)
    assert drive.read() == under("photos", complete(TREE))
    assert set(result.count("result", kind="file")) == {"accepted"}
    assert len(gateway.log) == len(result.rows)

    again = send({"later": b"later"}, status=1, **changes)
    assert again["photos/empty"]["code"] == "exists"
    assert drive.read() == under("photos", complete(TREE | {"later": b"later"}))


def test_a_service_that_replaces_unseen_gets_nothing_unasked(send, gateway):
    result = send({"a": b"a"}, list=None, taken_name="replace", status=1)
    assert "replace" in result.stderr
    assert not gateway.log


def test_a_name_that_would_break_a_form_fails_alone(send, drive):
    result = send({"a\r\nb": b"x", "c": b"c"}, status=1)
    assert "U+000D" in result["photos/a\r\nb"]["error"]
    assert drive.read() == under("photos", {"c": b"c"})


@pytest.mark.parametrize("status", [200, 400])
def test_a_refusal_shows_its_reason_without_the_token(send, gateway, status):
    said = json.dumps({"message": f"No photos for {TOKEN} today"}).replace("/", "\\/")
    gateway.on(faults.answer(status, body=said.encode()), path="/files$", times=None)
    result = send({"a": b"a"}, status=1)
    assert "No photos for *** today" in result["photos/a"]["error"]
    assert "signs=41" not in result.stdout + result.stderr


def test_basic_sign_in_is_hidden_when_the_server_echoes_it(send, gateway):
    def echo(request):
        given = request.headers["Authorization"]
        challenge = faults.answer(401, {"WWW-Authenticate": 'Basic realm="drive"'})
        return (faults.answer(400, body=given.encode()) if given else challenge)(request)

    gateway.on(echo, times=None)
    result = send({"a": b"a"}, user="ann", headers=None, list=None, taken_name="refuse", status=1)
    assert result["photos"]["detail"].endswith("Basic ***")


def test_a_wrong_size_in_the_reply_is_no_success(send, gateway):
    gateway.on(faults.answer(201, body=b'{"id": 1, "size": 0}'), path="/files$", times=None)
    assert send({"a": b"a"}, status=1)["photos/a"]["state"] == "failed"


def test_the_token_follows_no_redirect_to_another_origin(send, drive, gateway):
    with Proxy(drive.server_port) as elsewhere:
        moved = faults.answer(307, {"Location": f"{elsewhere.url}/v1/files"})
        gateway.on(moved, path="/files$", times=None)
        send({"a": b"a"}, status=1)
        assert not elsewhere.log


@pytest.mark.parametrize(
    ("changes", "hint"),
    [
        ({"token": None}, "HOIST_PASSWORD"),
        ({"token": "wrong"}, "sign"),
        ({"upload": {"url": "/files/{nmae}"}}, "upload.url"),
        ({"list": {"reply": {"entries": "$.files"}}}, "list.reply.entries"),
        ({"root_id": "nowhere"}, "root_id"),
    ],
)
def test_a_mistake_is_named_before_anything_is_sent(send, gateway, changes, hint):
    result = send({"a": b"a"}, status=None, **changes)
    assert result.status != 0
    assert hint in result.stderr
    assert not gateway.requests("POST")

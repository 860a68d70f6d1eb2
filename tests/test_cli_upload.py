"""The options, output and exit status of upload, resume, retry, status and clear."""

import contextlib
import signal
import sqlite3
import subprocess
import time

import pytest

from support import (
    MIB,
    built_program,
    faults,
    free_port,
    make_tree,
    random_bytes,
    random_tree,
    under,
)

pytestmark = pytest.mark.servers("nginx")

TREE = {"a.jpg": b"aaa", "b.tmp": b"bb", "raw/c.cr2": b"c"}


@pytest.fixture(autouse=True)
def photos(hoist):
    return make_tree(hoist.home / "photos", TREE)


def states(hoist, status):
    return [row["state"] for row in hoist.run("status", "--json", status=status).rows]


def test_the_summary_counts_everything(hoist, target, photos):
    (photos / "link").symlink_to("a.jpg")
    result = hoist.run("upload", "photos", *target.args, "--exclude", "*.tmp")
    assert "photos/link: Skipped" in result.stdout
    assert "4 uploaded, 2 skipped" in result.stdout
    assert result.stderr == ""
    assert "1 uploaded, 4 already there" in hoist.run("upload", "photos", *target.args).stdout


def test_try_out_says_where_it_landed(hoist):
    assert f"{hoist.home}/Hoist Try-Out\n" in hoist.run("upload", "photos", "--to=try-out").stdout
    assert (hoist.home / "Hoist Try-Out/photos/raw/c.cr2").read_bytes() == b"c"


def test_json_is_in_submission_order_whatever_ends_first(hoist, target, proxy):
    make_tree(hoist.home, {"z": b"z", "-m": b"m", "a": b"a"})
    proxy.on(faults.slow(delay=0.3), method="PUT", path="/z$")
    rows = hoist.run("upload", *target.args, "--json", "--", "z", "-m", "photos", "a").rows
    paths = [row["path"] for row in rows]
    assert [path for path in paths if "/" not in path] == ["z", "-m", "photos", "a"]
    assert paths.index("photos") < paths.index("photos/raw") < paths.index("photos/raw/c.cr2")
    assert {row["state"] for row in rows} == {"completed"}


def test_quiet_prints_only_failures(hoist, target):
    result = hoist.run("upload", "photos", *target.args, "--quiet")
    assert result.stdout + result.stderr == ""
    target.seed({"photos/a.jpg": b"another"})
    result = hoist.run("upload", "photos", *target.args, "--quiet", status=1)
    assert result.stdout == ""
    assert "photos/a.jpg: " in result.stderr


def test_a_dry_run_names_what_it_would_send(hoist, target):
    result = hoist.run("upload", "photos", *target.args, "--dry-run")
    assert "photos/raw/c.cr2: Would be uploaded" in result.stdout
    assert "Dry run: 5 to upload" in result.stdout
    target.assert_holds({})
    assert states(hoist, 0) == []


def test_names_cannot_drive_the_terminal(hoist, target):
    name = "red\x1b[31m\n\x9b\u202e.jpg"
    (hoist.home / "photos" / name).symlink_to("a.jpg")
    result = hoist.run("upload", "photos", *target.args)
    assert r"photos/red\x1b[31m\x0a\u009b\u202e.jpg: " in result.stdout
    assert hoist.upload("photos", to=target)[f"photos/{name}"]["state"] == "skipped"


def test_any_name_is_valid_json(hoist):
    name = "".join(map(chr, range(1, 47))) + "\\\x7f"
    make_tree(hoist.home, {name: b""})
    assert hoist.upload(name, to="try-out", status=None).rows[0]["path"] == name
    assert hoist.run("status", "--json", status=None).rows[0]["paths"] == [f"{hoist.home}/{name}"]


def test_many_failures_are_cut_short(hoist, target):
    make_tree(hoist.home / "many", {str(number): b"ours" for number in range(60)})
    target.seed({f"many/{number}": b"theirs" for number in range(60)})
    result = hoist.run("upload", "many", *target.args, status=1)
    assert result.stderr.count("  many/") == 50
    assert "and 10 more" in result.stderr
    assert "60 failed" in result.stdout


def test_the_first_failure_shows_what_the_server_answered(hoist, target, proxy):
    proxy.on(faults.answer(422), method="PUT", times=None)
    stderr = hoist.run("upload", "photos", *target.args, status=1).stderr
    assert stderr.count("(status 422)") == 3
    assert stderr.count(f"    PUT {target.dest}photos/") == 1


def test_a_dry_run_that_is_cut_short_forecasts_nothing(hoist, target, proxy):
    proxy.on(faults.answer(401), times=None)
    assert (
        "to upload" not in hoist.run("upload", "photos", *target.args, "--dry-run", status=1).stdout
    )


@pytest.mark.parametrize("command", ["status", "resume", "retry", "clear"])
@pytest.mark.parametrize("fault", ["damaged", "newer version"])
def test_an_unreadable_journal_is_not_an_empty_one(hoist, command, fault):
    hoist.journal.parent.mkdir(parents=True)
    if fault == "damaged":
        hoist.journal.write_bytes(random_bytes(8192))
    else:
        with contextlib.closing(sqlite3.connect(hoist.journal)) as journal:
            journal.executescript("CREATE TABLE future (x); PRAGMA user_version = 1000")
    result = hoist.run(command, status=1)
    assert fault in result.stderr
    assert result.stdout == ""


def test_output_that_cannot_be_written_is_a_failure(hoist, target):
    command = [built_program("hoist-cli"), "upload", hoist.home / "photos", *target.args, "--json"]
    with open("/dev/full", "w") as full:
        ended = subprocess.run(
            command, env=hoist.env, stdout=full, stderr=subprocess.PIPE, check=False
        )
    assert ended.returncode == 1
    assert b"could not be written" in ended.stderr


def test_blocking_all_makes_folders_one_at_a_time(hoist, target, proxy):
    making = []

    def make(request):
        making.append(1)
        time.sleep(0.05)
        reply = request.forward()
        making.append(-1)
        return reply

    make_tree(hoist.home / "many", {f"{number}/file": b"x" for number in range(4)})
    proxy.on(make, method="MKCOL", times=None)
    hoist.upload("many", "--blocking", "all", to=target)
    assert len(making) >= 10
    assert making == [1, -1] * (len(making) // 2)


def test_start_interval_spaces_the_starts(hoist, target):
    started = time.monotonic()
    hoist.upload("photos", "--start-interval", 150, to=target)
    assert time.monotonic() - started >= 4 * 0.15


def test_max_failed_stops_and_retry_goes_on(hoist, target, proxy):
    tree = random_tree(8)
    make_tree(hoist.home / "many", tree)
    proxy.on(faults.answer(418), method="PUT", times=None)
    result = hoist.upload("many", "--max-failed", 3, "--parallel", 1, to=target, status=1)
    assert result.count("state", kind="file") == {"failed": 3, "ready": 5}
    assert "Stopped after 3 failures" in result.stderr
    assert "hoist-cli retry" in result.stderr
    assert states(hoist, 1) == ["failed"]

    proxy.clear()
    assert hoist.resume(status=1).count("state", kind="file")["failed"] == 3
    hoist.retry()
    target.assert_holds(under("many", tree))
    assert states(hoist, 0) == ["finished"]


def test_stop_on_folder_error(hoist, target, proxy):
    proxy.on(faults.answer(418), method="MKCOL", path="/photos", times=None)
    make_tree(hoist.home, {"other.jpg": b"o"})
    options = ["--stop-on-folder-error", "--parallel", 1]
    result = hoist.upload("photos", "other.jpg", *options, to=target, status=1)
    assert result["photos"]["state"] == "failed"
    assert result["photos/a.jpg"]["state"] == "ready"
    assert "Stopped because a folder" in result.stderr


@pytest.mark.parametrize(("choice", "kept"), [("replace", b"aaa"), ("skip", b"another")])
def test_retry_settles_conflicts(hoist, target, choice, kept):
    target.seed({"photos/a.jpg": b"another"})
    assert "--on-conflict" in hoist.upload("photos", to=target, status=1).stderr
    assert "“hoist-cli retry --on-conflict" in hoist.run("resume", status=1).stderr
    assert hoist.retry(status=1)["photos/a.jpg"]["code"] == "exists"
    hoist.retry("--on-conflict", choice)
    target.assert_holds(under("photos", TREE | {"a.jpg": kept}))


def test_replace_is_not_advised_where_it_cannot_work(hoist, target):
    target.seed({"photos/a.jpg/inside": b"another"})
    for command in (["upload", "photos", *target.args], ["retry"]):
        advice = hoist.run(*command, "--on-conflict=replace", status=1).stderr
        assert advice.endswith("cannot be replaced. Choose skip or keep-both.\n")
    hoist.retry("--on-conflict=skip")


def test_the_advice_on_conflicts_spares_other_uploads(hoist, target):
    theirs = {"photos/a.jpg": b"another"}
    earlier, later = target.below("earlier"), target.below("later")
    target.seed(under("earlier", theirs) | under("later", theirs))
    hoist.upload("photos", to=earlier, status=1)
    advice = hoist.upload("photos", to=later, status=1).stderr
    assert "this command again with “--on-conflict" in advice and "retry" not in advice
    assert "“hoist-cli retry 2 --on-conflict" in hoist.run("resume", "2", status=1).stderr

    hoist.upload("photos", "--on-conflict=replace", to=later)
    later.assert_holds(under("photos", TREE))
    earlier.assert_holds(under("photos", TREE) | theirs)
    assert states(hoist, 1) == ["failed", "finished"]


@pytest.mark.parametrize("status", [401, 503])
def test_retry_settles_conflicts_while_another_upload_is_held(hoist, server, target, status):
    target.seed({"photos/a.jpg": b"another"})
    hoist.upload("photos", to=target, status=1)
    with (other := server.target()).proxied() as proxy:
        proxy.on(faults.answer(status), times=None)
        hoist.upload("photos", "--give-up-after=0", to=other, status=1)
        hoist.retry("--on-conflict=replace", "--give-up-after=0", status=1)
    target.assert_holds(under("photos", TREE))


def test_an_interrupt_leaves_the_work_to_resume(hoist, target, proxy):
    proxy.on(faults.stall(), method="PUT", path="a.jpg")
    process = hoist.start_upload("photos", to=target)
    process.wait_for(lambda: proxy.requests("PUT", "a.jpg"))
    process.wait_for(lambda: states(hoist, None) == ["running"])
    process.send(signal.SIGINT)
    result = process.wait(status=1)
    assert result["photos/a.jpg"]["state"] == "ready"
    assert "hoist-cli resume" in result.stderr

    hoist.run("clear")
    assert "Unfinished" in hoist.run("status", status=1).stdout
    hoist.resume()
    target.assert_holds(under("photos", TREE))


def test_status_and_clear(hoist, target, photos):
    assert "no uploads" in hoist.run("status").stdout
    assert "nothing to go on with" in hoist.run("resume").stdout
    hoist.upload("photos", to=target)
    (drop,) = hoist.run("status", "--json").rows
    assert (drop["paths"], drop["uploaded"], drop["left"]) == ([str(photos)], 5, 0)
    assert f"{photos} → " in hoist.run("status").stdout
    assert "nothing to go on with" in hoist.run("resume").stdout

    hoist.run("clear")
    assert states(hoist, 0) == []
    target.assert_holds(under("photos", TREE))


def test_clear_all_gives_up_what_is_not_running(hoist, target, proxy):
    make_tree(hoist.home, {"taken": b"ours", "slow": b"s"} | under("many", random_tree(3000, 30)))
    target.seed({"taken": b"theirs"})
    hoist.upload("taken", to=target, status=1)
    hoist.upload("many", "--give-up-after", 0, to=f"http://127.0.0.1:{free_port()}/", status=1)
    proxy.on(faults.answer(507), method="PUT", path="/photos/", times=None)
    hoist.upload("photos", to=target, status=1)
    rule = proxy.on(faults.stall(), method="PUT")
    process = hoist.start_upload("slow", to=target)
    process.wait_for(lambda: rule.hits)

    sent = len(proxy.requests("PUT"))
    hoist.run("clear", "--all")
    assert states(hoist, 1) == ["running"]
    assert len(proxy.requests("PUT")) == sent
    assert "nothing to go on with" in hoist.run("retry").stdout


def test_one_upload_is_cancelled_or_resumed_by_its_id(hoist, target, proxy):
    make_tree(hoist.home, dict.fromkeys(["one", "two", "four", "slow"], b"x"))
    hoist.upload("one", to=target)
    proxy.refuse()
    for path in ("two", "photos", "four"):
        hoist.upload(path, "--give-up-after=0", to=target, status=1)
    hoist.run("cancel", 3)
    proxy.accept()
    assert [row["path"] for row in hoist.resume(4).rows] == ["four"]
    assert "\n2  " in hoist.run("status", status=1).stdout

    rule = proxy.on(faults.stall(), method="PUT")
    hoist.start_upload("slow", to=target).wait_for(lambda: rule.hits)
    assert "no upload 3" in hoist.run("cancel", 2, 3, status=2).stderr
    assert "Upload 5 is open" in hoist.run("cancel", 2, 5, status=1).stderr
    hoist.run("cancel", 4)
    drops = {row["id"]: row["state"] for row in hoist.run("status", "--json", status=1).rows}
    assert drops == {1: "finished", 2: "unfinished", 5: "running"}
    hoist.resume()
    target.assert_holds(dict.fromkeys(["one", "two", "four"], b"x"))


@pytest.mark.servers("tus")
@pytest.mark.parametrize("command", [["cancel", 1], ["clear", "--all"]])
@pytest.mark.parametrize("gone_for_good", [False, True])
def test_giving_up_removes_the_parts_unless_forced(hoist, target, proxy, command, gone_for_good):
    make_tree(hoist.home, {"video": random_bytes(MIB)})
    proxy.on(faults.answer(507), method="PATCH")
    hoist.upload("video", to=target, status=1)
    proxy.refuse()
    assert "--force" in hoist.run(*command, status=1).stderr
    assert states(hoist, 1) == ["failed"]

    if not gone_for_good:
        proxy.accept()
    hoist.run(*command, *["--force"] * gone_for_good)
    assert len(target.leftovers()) == gone_for_good
    assert states(hoist, 0) == []
    assert "nothing to go on with" in hoist.run("resume").stdout


def test_it_gives_up_on_an_outage(hoist, target, proxy):
    proxy.refuse()
    started = time.monotonic()
    result = hoist.upload("photos", "--give-up-after", 1, to=target, status=1)
    assert time.monotonic() - started >= 1
    assert "Gave up after 1 second" in result.stderr
    assert result.count("state") == {"ready": 5}

    process = hoist.start("resume", "--give-up-after", "never")
    process.wait_for(lambda: "goes on by itself" in process.stderr, "the word on the outage")
    proxy.accept()
    process.wait()
    target.assert_holds(under("photos", TREE))


def test_a_full_destination_gets_one_message(hoist, target, proxy):
    proxy.on(faults.answer(507), method="PUT", times=None)
    result = hoist.upload("photos", "--quiet", to=target, status=1)
    assert len(result.stderr.splitlines()) == 2
    assert not result.where(state="failed")


@pytest.mark.servers("apache-digest")
def test_without_a_terminal_it_names_the_variables(hoist, target):
    result = hoist.upload("photos", to=target.dest, status=1)
    assert "HOIST_PASSWORD" in result.stderr
    hoist.resume(to=target)
    target.assert_holds(under("photos", TREE))


@pytest.mark.servers("apache")
@pytest.mark.parametrize("command", ["resume", "retry", "cancel 1 2", "clear --all"])
def test_one_password_does_not_go_to_two_servers(hoist, target, command):
    other = target.server.target()
    with target.proxied() as first, other.proxied() as second:
        for place in (target, other):
            hoist.upload("photos", to=place, env={"HOIST_PASSWORD": "wrong"}, status=1)
        second.settle()
        second.clear()
        result = hoist.run(*command.split(), env=target.env, status=2)
        assert first.url in result.stderr
        assert second.url in result.stderr
        assert second.requests() == []

        hoist.resume(1, to=target)
        assert second.requests() == []
    target.assert_holds(under("photos", TREE))


@pytest.mark.servers("minio")
def test_a_refused_key_names_the_aws_variables(hoist, target):
    result = hoist.upload("photos", to=target, env={"AWS_SECRET_ACCESS_KEY": "wrong"}, status=1)
    assert "AWS_SECRET_ACCESS_KEY" in result.stderr


@pytest.mark.servers("nginx-https")
def test_a_certificate_is_pinned_with_the_fingerprint_that_was_shown(hoist, target):
    how = {"to": target.dest, "env": target.env}
    refusal = hoist.upload("photos", **how, status=1).stderr
    fingerprint = refusal.split("--fingerprint ")[1].split()[0].replace(":", "").lower()
    hoist.upload("photos", "--fingerprint", "0" * 64, **how, status=1)
    target.assert_holds({})
    hoist.upload("photos", "--fingerprint", fingerprint, **how)
    assert states(hoist, 0) == ["finished"]
    target.assert_holds(under("photos", TREE))


def test_the_limit_holds_over_all_connections(hoist, target):
    """A busy machine can only be slower, so this checks the upper bound alone."""
    make_tree(hoist.home / "videos", {str(n): random_bytes(500_000, n) for n in range(4)})
    started = time.monotonic()
    hoist.upload("videos", "--limit", "1M", to=target)
    assert 2_000_000 / (time.monotonic() - started) <= 1_050_000

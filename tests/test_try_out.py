"""What is particular to the built-in destination, as hoist-cli reaches it."""

import pytest

from support import MIB, make_tree, random_bytes, read_tree, under

FOLDER_NAME = "Hoist Try-Out"


def test_files_land_in_the_home_folder_with_their_times(hoist, tmp_path):
    local = make_tree(tmp_path / "photos", {"a": b"a"})
    hoist.upload(local, to="try-out")
    stored = hoist.home / FOLDER_NAME / "photos/a"
    assert stored.read_bytes() == b"a"
    assert stored.stat().st_mtime == int((local / "a").stat().st_mtime)


@pytest.mark.parametrize("dropped", [".", FOLDER_NAME, f"{FOLDER_NAME}/inner"])
def test_dropping_the_try_out_on_itself_copies_nothing_of_it(hoist, dropped):
    make_tree(hoist.home, {f"{FOLDER_NAME}/inner/a": b"a"})
    result = hoist.upload(hoist.home / dropped, to="try-out:inner/copy", status=None)
    assert result.where(state="skipped") or result.where(state="failed")
    assert [path for path in read_tree(hoist.home) if path.endswith("/a")] == [
        f"{FOLDER_NAME}/inner/a"
    ]


def test_a_kill_leaves_no_trace_of_the_file_under_way(hoist, tmp_path):
    def is_receiving():
        with open(f"/proc/{process.pid}/io") as counters:
            return int(dict(line.split(": ") for line in counters)["wchar"]) > MIB

    tree = {"video": random_bytes(8 * MIB)}
    process = hoist.start_upload(make_tree(tmp_path / "photos", tree), "--limit=1M", to="try-out")
    process.wait_for(is_receiving)
    process.kill()
    assert read_tree(hoist.home / FOLDER_NAME) == under("photos", {})
    hoist.resume()
    assert read_tree(hoist.home / FOLDER_NAME) == under("photos", tree)


def test_a_file_in_the_way_of_the_folder_is_named(hoist, tmp_path):
    (hoist.home / FOLDER_NAME).write_text("mine")
    result = hoist.upload(make_tree(tmp_path / "photos", {"a": b"a"}), to="try-out", status=1)
    assert FOLDER_NAME in result.stderr

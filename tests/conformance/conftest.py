import os

import pytest

from support import files_of, make_tree

from .checks import LAST_YEAR


@pytest.fixture
def drop(tmp_path):
    """Makes a local folder, by default `photos`, whose files are not new: a file that a test seeds
    on the server then has another modification time."""

    def make(tree, name="photos"):
        root = make_tree(tmp_path / "local" / name, tree)
        for path in files_of(tree):
            os.utime(root / path, (LAST_YEAR, LAST_YEAR))
        return root

    return make

"""What the tests share: running hoist-cli, making and comparing trees, waiting, and faults."""

from . import faults
from .hoist import Hoist, Process, Result, private_environment
from .programs import REPOSITORY, MissingProgram, built_program, find_program, tools_folder
from .proxy import Proxy
from .system import free_port, wait_for
from .trees import (
    FOLDER,
    MIB,
    assert_same_tree,
    files_of,
    make_tree,
    random_bytes,
    random_tree,
    read_tree,
    under,
    with_parents,
)

__all__ = [
    "FOLDER",
    "MIB",
    "REPOSITORY",
    "Hoist",
    "MissingProgram",
    "Process",
    "Proxy",
    "Result",
    "assert_same_tree",
    "built_program",
    "faults",
    "files_of",
    "find_program",
    "free_port",
    "make_tree",
    "private_environment",
    "random_bytes",
    "random_tree",
    "read_tree",
    "tools_folder",
    "under",
    "wait_for",
    "with_parents",
]

"""A tree is a dict from "a/b" to the file's bytes, or to FOLDER. Parents may be left out."""

import functools
import hashlib
import os
import random
from pathlib import Path

FOLDER = None
MIB = 1 << 20


class Digest:
    """Stands for the bytes of a large file, and is equal to them."""

    def __init__(self, size, sha1):
        self.size = size
        self.sha1 = sha1

    def __len__(self):
        return self.size

    def __eq__(self, other):
        if isinstance(other, bytes):
            other = Digest(len(other), hashlib.sha1(other).hexdigest())
        return isinstance(other, Digest) and vars(self) == vars(other)

    def __repr__(self):
        return f"<{self.size} bytes, SHA-1 {self.sha1[:12]}>"


def read_content(stream):
    """The bytes of a stream, or their Digest from 1 MiB on."""
    chunk = stream.read(MIB)
    if len(chunk) < MIB:
        return chunk
    size, sha1 = 0, hashlib.sha1()
    while chunk:
        size += len(chunk)
        sha1.update(chunk)
        chunk = stream.read(MIB)
    return Digest(size, sha1.hexdigest())


def make_tree(root, tree):
    """Writes `tree` into `root`, and returns `root`."""
    root = Path(root)
    root.mkdir(parents=True, exist_ok=True)
    for path, content in with_parents(tree).items():
        if content is FOLDER:
            (root / path).mkdir(exist_ok=True)
        else:
            (root / path).write_bytes(content)
    return root


def read_tree(root):
    """The folders and regular files inside `root`. Links are left out."""
    tree = {}
    with os.scandir(root) as entries:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                tree.update(under(entry.name, read_tree(entry.path)))
            elif entry.is_file(follow_symlinks=False):
                with open(entry.path, "rb") as stream:
                    tree[entry.name] = read_content(stream)
    return tree


def under(folder, tree):
    return {folder: FOLDER} | {f"{folder}/{path}": content for path, content in tree.items()}


def files_of(tree):
    return {path: content for path, content in tree.items() if content is not FOLDER}


def with_parents(tree):
    """The same tree with every folder named, each before its contents."""
    parents = {path[:i]: FOLDER for path in tree for i, letter in enumerate(path) if letter == "/"}
    return dict(sorted((parents | tree).items()))


@functools.lru_cache(maxsize=6)
def random_bytes(size, seed=0):
    return random.Random(f"{seed} {size}").randbytes(size)


def random_tree(files, folders=0, seed=0, max_size=8000):
    """Files of differing content, spread evenly over randomly nested folders and the top."""
    chance = random.Random(seed)
    places = [""]
    for number in range(folders):
        places.append(f"{chance.choice(places)}folder{number}/")
    tree = {place[:-1]: FOLDER for place in places[1:]}
    for number in range(files):
        path = f"{places[number % len(places)]}file{number}.bin"
        tree[path] = chance.randbytes(chance.randint(16, max_size))
    return tree


def assert_same_tree(actual, expected):
    __tracebackhide__ = True

    def describe(content):
        return "a folder" if content is FOLDER else f"{len(content)} bytes"

    actual, expected = with_parents(actual), with_parents(expected)
    faults = [f"missing: {path!r}" for path in expected if path not in actual]
    for path, content in actual.items():
        if path not in expected:
            faults.append(f"unexpected: {path!r} ({describe(content)})")
        elif content != expected[path]:
            faults.append(
                f"differs: {path!r} ({describe(content)}, not {describe(expected[path])})"
            )
    if faults:
        raise AssertionError("\n".join([f"the trees differ in {len(faults)} places", *faults[:20]]))

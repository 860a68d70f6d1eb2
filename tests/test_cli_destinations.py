"""hoist-cli destinations."""

import re

import pytest

from support import make_tree

RCLONE_CONF = """
[nas]
type = webdav
url = https://dav.example.org/files
user = ada

[storage]
type = s3
provider = Minio
endpoint = https://s3.example.org
access_key_id = EXAMPLEKEY
secret_access_key = example-secret-key

[drive]
type = drive
"""


def names(hoist):
    return [row["name"] for row in hoist.run("destinations", "--json").rows]


@pytest.mark.servers("nginx")
def test_add_use_and_remove(hoist, target):
    assert "No destination is saved" in hoist.run("destinations").stdout
    hoist.run("destinations", "add", "My NAS", target.dest)
    assert hoist.run("destinations", "list").stdout == f"My NAS  webdav  {target.dest[:-1]}\n"

    make_tree(hoist.home / "photos", {"a.jpg": b"a"})
    hoist.upload("photos", to="my nas:2027")
    target.assert_holds({"2027/photos/a.jpg": b"a"})

    hoist.run("destinations", "remove", "My NAS")
    assert names(hoist) == []
    hoist.run("destinations", "remove", "My NAS", status=1)


def test_a_taken_name_is_refused(hoist):
    hoist.run("destinations", "add", "nas", "https://one.example.org/", "--user", "ada")
    hoist.run("destinations", "add", "NAS", "https://two.example.org/", status=1)
    assert hoist.run("destinations", "--json").rows == [
        {"name": "nas", "kind": "webdav", "location": "https://one.example.org", "user": "ada"}
    ]


def test_without_a_keyring_it_says_that_the_password_was_not_kept(hoist):
    env = {"HOIST_USER": "ada", "HOIST_PASSWORD": "not-for-any-file"}
    result = hoist.run("destinations", "add", "nas", "https://dav.example.org/", env=env)
    assert "was not kept" in result.stderr


@pytest.mark.servers("nginx-https")
def test_a_saved_destination_keeps_its_authority_and_reaches_the_sign_in(hoist, target):
    hoist.run("destinations", "add", "nas", *target.args[1:])
    make_tree(hoist.home, {"a.jpg": b"a"})
    assert "sign-in" in hoist.upload("a.jpg", to="nas", status=1).stderr


def test_import(hoist):
    hoist.secrets.add("example-secret-key")
    assert "Found no" in hoist.run("destinations", "import", status=1).stderr
    make_tree(hoist.root / "config", {"rclone/rclone.conf": RCLONE_CONF.encode()})

    assert "Would import “nas”" in hoist.run("destinations", "import", "--dry-run").stdout
    assert "“typo”" in hoist.run("destinations", "import", "nas", "typo", status=2).stderr
    assert "Cannot import “drive”" in hoist.run("destinations", "import", "drive", status=1).stderr
    assert names(hoist) == []

    hoist.run("destinations", "import", "storage")
    assert names(hoist) == ["storage"]
    assert "“storage” is saved already" in hoist.run("destinations", "import").stdout
    assert names(hoist) == ["storage", "nas"]


def test_import_from_a_named_file(hoist):
    hoist.run("destinations", "import", "--from", "other.conf", status=1)
    (hoist.home / "other.conf").write_text(RCLONE_CONF)
    hoist.run("destinations", "add", "nas", "https://other.example.org/")
    hoist.run("destinations", "import", "nas", "--from", "other.conf")
    assert names(hoist) == ["nas", "nas 2"]


def test_consent_to_plain_http_is_saved_only_when_given(hoist):
    settings = hoist.root / "config/hoist/destinations.ini"
    consent = re.compile(r"allow.plain.http=true")
    hoist.run("destinations", "add", "one", "http://one.example.org/")
    assert not consent.search(settings.read_text())
    hoist.run("destinations", "add", "two", "http://two.example.org/", "--allow-plain-http")
    assert len(consent.findall(settings.read_text())) == 1

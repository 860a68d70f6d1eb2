"""What people type, and files that were saved on Windows."""

import pytest


@pytest.mark.servers("nginx-https")
@pytest.mark.parametrize(
    "typed",
    [
        "https://{host}/{folder}/My%20Files/",
        "https://{host}/{folder}/My%20Files",
        "https://{host}/{folder}/My Files",
        "  https://{host}/{folder}/My%20Files/ \n",
        "HTTPS://LOCALHOST:{port}/{folder}/My Files/",
        "davs://{host}/{folder}/My Files",
        "https://tester@{host}/{folder}/My Files",
    ],
)
def test_an_address_leads_where_its_clean_form_does(hoist, target, drop, typed):
    dest = typed.format(host=f"127.0.0.1:{target.port}", port=target.port, folder=target.folder)
    env = target.env | ({"HOIST_USER": None} if "@" in typed else {})
    hoist.upload(
        drop({"a": b"a"}), "--ca-file", target.server.certificate.ca_file, to=dest, env=env
    )
    target.assert_holds({"My Files/photos/a": b"a"})


@pytest.mark.servers("nginx")
@pytest.mark.parametrize("start", ["127.0.0.1", "localhost", "dav://127.0.0.1"])
def test_this_machine_needs_no_scheme(hoist, target, drop, start):
    hoist.upload(drop({"a": b"a"}), to=f"{start}:{target.port}/{target.folder}")
    target.assert_holds({"photos/a": b"a"})


@pytest.mark.servers("minio")
@pytest.mark.parametrize("typed", ["{dest}/", " {dest} ", "S3://{rest}"])
def test_an_s3_address_leads_where_its_clean_form_does(hoist, target, drop, typed):
    dest = typed.format(dest=target.dest, rest=target.dest.removeprefix("s3://"))
    hoist.upload(drop({"a": b"a"}), to=dest, env=target.env)
    target.assert_holds({"photos/a": b"a"})


@pytest.mark.servers("minio")
def test_aws_credentials_saved_on_windows(hoist, target, drop):
    keys = {name: target.env[name] for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")}
    lines = ["[default]", *(f"{name.lower()} = {value}" for name, value in keys.items()), ""]
    (hoist.home / ".aws").mkdir()
    (hoist.home / ".aws/credentials").write_text("\r\n".join(lines), encoding="utf-8-sig")
    hoist.secrets.add(target.server.password)

    hoist.upload(drop({"a": b"a"}), to=target, env=dict.fromkeys(keys))
    target.assert_holds({"photos/a": b"a"})

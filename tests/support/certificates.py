"""A private CA and a certificate from it for this machine."""

import hashlib
import ssl
import subprocess

from .programs import find_program


class Certificate:
    def __init__(self, folder, names="IP:127.0.0.1,DNS:localhost"):
        self.ca_file = folder / "ca.pem"
        self.cert_file = folder / "cert.pem"
        self.key_file = folder / "key.pem"
        ca_key = folder / "ca-key.pem"
        _issue("Hoist test CA", self.ca_file, ca_key, "-addext", "keyUsage=keyCertSign")
        _issue(
            "localhost",
            self.cert_file,
            self.key_file,
            *("-CA", self.ca_file, "-CAkey", ca_key),
            *("-addext", f"subjectAltName={names}", "-addext", "basicConstraints=CA:FALSE"),
        )

    @property
    def fingerprint(self):
        der = ssl.PEM_cert_to_DER_cert(self.cert_file.read_text())
        return hashlib.sha256(der).digest().hex(":")


def _issue(name, cert_file, key_file, *options):
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 30".split()
    files = ["-subj", f"/CN={name}", "-out", cert_file, "-keyout", key_file]
    openssl = find_program("openssl", system_first=True)
    subprocess.run([openssl, *request, *files, *options], check=True, capture_output=True)

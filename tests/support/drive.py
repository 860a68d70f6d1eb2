"""A made-up storage service whose folders have ids. It is the one that docs/api-profile.md shows."""

import base64
import dataclasses
import email
import email.policy
import hashlib
import http.server
import json
import re
import threading
import urllib.parse

from .programs import REPOSITORY
from .trees import FOLDER, under

TOKEN = 'token/with+odd"signs=41'


def example_profile(origin):
    """The manual's first profile, for a Drive at that address."""
    manual = (REPOSITORY / "docs/api-profile.md").read_text()
    return json.loads(re.search(r"```json(.*?)```", manual, re.S)[1]) | {"base_url": f"{origin}/v1"}


@dataclasses.dataclass
class Entry:
    id: str
    parent: str
    name: str
    content: object

    def describe(self):
        if self.content is FOLDER:
            return {"id": self.id, "name": self.name, "type": "folder"}
        facts = {"size": len(self.content), "md5": hashlib.md5(self.content).hexdigest()}
        return {"id": self.id, "name": self.name, "type": "file"} | facts


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass

    def read_fields(self, query):
        """The same fields may come as a form, as JSON, or around a raw body."""
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        kind = self.headers.get_content_type()
        if kind == "application/json":
            fields = json.loads(body)
            if "file" in fields:
                fields["file"] = base64.b64decode(fields["file"], validate=True)
            return fields
        if kind != "multipart/form-data":
            name = urllib.parse.unquote(self.headers.get("X-Name", ""))
            return query | {"name": name, "file": body}

        head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
        fields = {}
        for part in email.message_from_bytes(head + body, policy=email.policy.HTTP).iter_parts():
            parameters = part["Content-Disposition"].params
            value = part.get_payload(decode=True)
            if "filename" in parameters:
                fields["name"] = parameters["filename"]
            fields[parameters["name"]] = value if "filename" in parameters else value.decode()
        return fields

    def handle_request(self):
        path, _, query = self.path.partition("?")
        query = dict(urllib.parse.parse_qsl(query, keep_blank_values=True))
        steps = [urllib.parse.unquote(step) for step in path.split("/")[2:]]
        fields = self.read_fields(query)
        if self.headers["Authorization"] != f"Bearer {TOKEN}":
            status, reply = 401, {"message": "Who are you?"}
        else:
            with self.server.lock:
                status, reply = self.server.act(self.command, steps, fields)

        body = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PUT = handle_request


class Drive(http.server.ThreadingHTTPServer):
    """Runs inside a `with` block."""

    request_queue_size = 256
    page_size = 3
    first_page = 1

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.lock = threading.Lock()
        self.entries = {}
        self.taken_name = "refuse"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def children(self, parent):
        return [entry for entry in self.entries.values() if entry.parent == parent]

    def add(self, parent, name, content):
        new_id = f"id/{len(self.entries)} #"  # has to be escaped in a URL
        self.entries[new_id] = Entry(new_id, parent, name, content)
        return self.entries[new_id]

    def read(self, parent="root"):
        tree = {}
        for entry in self.children(parent):
            assert entry.name not in tree, f"{entry.name} is there twice"
            is_folder = entry.content is FOLDER
            tree |= (
                under(entry.name, self.read(entry.id)) if is_folder else {entry.name: entry.content}
            )
        return tree

    def act(self, method, steps, fields):
        match method, steps:
            case "POST", ["folders"]:
                return self.create(fields["parent"], fields["name"], FOLDER)
            case "POST", ["files"]:
                return self.create(fields["parent"], fields["name"], fields["file"])
            case "PUT", ["files", file]:
                self.entries[file].content = fields["file"]
                return 200, self.entries[file].describe()
            case "GET", ["files", file]:
                return 200, self.entries[file].content
            case "GET", ["folders", folder, "items"] if folder in {"root", *self.entries}:
                return 200, self.page(self.children(folder), fields)
        return 404, {"message": "No such thing"}

    def create(self, parent, name, content):
        if parent not in {"root", *self.entries}:
            return 404, {"message": "No such folder"}
        for entry in self.children(parent):
            if entry.name == name and self.taken_name == "refuse":
                return 409, {"message": "Taken"}
            if entry.name == name:
                entry.content = content
                return 200, entry.describe()
        return 201, self.add(parent, name, content).describe()

    def page(self, entries, fields):
        pages_before = int(fields.get("page", self.first_page)) - self.first_page
        start = int(fields.get("cursor", fields.get("offset", pages_before * self.page_size)))
        end = start + self.page_size
        items = [entry.describe() for entry in entries[start:end]]
        return {"items": items, "next": str(end) if end < len(entries) else None}

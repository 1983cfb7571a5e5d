"""Enough of the Hub, on loopback, to push a model and load it by name. Weights take the large-file path."""

import base64
import hashlib
import json
import math
import re
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

WRITER = "hf_writer"
READER = "hf_reader"
# A fine-grained token that may only read, which its role does not show.
NARROW = "hf_narrow"
ROLES = {WRITER: "write", READER: "read", NARROW: "fineGrained"}
PART_SIZE = 100 * 2**20


@dataclass
class Repository:
    private: bool
    files: dict = field(default_factory=dict)
    commits: int = 0

    @property
    def sha(self):
        return hashlib.sha1(f"{id(self)} {self.commits}".encode()).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def answer(self, content, status=200, **headers):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def route(self):
        path = unquote(urlsplit(self.path).path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        if path.startswith("/storage/"):
            return self.storage(*path.split("/")[2:], body)
        if token not in ROLES:
            return self.answer({"error": "Invalid credentials in Authorization header"}, 401)
        if path == "/api/whoami-v2":
            return self.answer({"name": "me", "auth": {"accessToken": {"role": ROLES[token]}}})
        if path == "/api/validate-yaml":
            return self.answer({})
        if (self.command in ("POST", "PUT") or path.endswith("/auth-check/write")) and token != WRITER:
            return self.answer({"error": "You don't have the rights"}, 403)
        if path == "/api/repos/create":
            asked = json.loads(body)
            name = f"{asked['organization']}/{asked['name']}"
            name = f"spaces/{name}" if asked.get("type") == "space" else name
            is_private = asked.get("private", asked.get("visibility") == "private")
            self.server.repositories.setdefault(name, Repository(is_private))
            return self.answer({"url": f"{self.server.url}/{name}"})
        name, action, rest = re.fullmatch(
            r"(?:/api/models|/api)?/((?:spaces/)?[^/]+/[^/]+?)(?:\.git)?(?:/([^/]+)/?(.*))?", path
        ).groups()
        if name not in self.server.repositories:
            return self.answer({"error": "Repository not found"}, 404, X_Error_Code="RepoNotFound")
        if action == "auth-check":
            return self.answer({})
        return getattr(self, f"on_{action or 'revision'}")(name, self.server.repositories[name], rest, body)

    do_GET = do_HEAD = do_POST = do_PUT = route

    def storage(self, oid, part, body):
        if part != "done":
            self.server.parts.setdefault(oid, {})[int(part)] = body
        return self.answer({}, ETag=part)

    def on_revision(self, name, repository, rest, body):
        siblings = [{"rfilename": file} for file in repository.files]
        self.answer({"id": name, "private": repository.private, "sha": repository.sha, "siblings": siblings})

    def on_settings(self, name, repository, rest, body):
        asked = json.loads(body)
        repository.private = asked.get("private", asked.get("visibility") == "private")
        self.answer({})

    def on_tree(self, name, repository, rest, body):
        files = {} if "/" in rest else repository.files
        self.answer(
            [{"type": "file", "path": path, "size": len(data), "oid": "0" * 40} for path, data in files.items()]
        )

    def on_preupload(self, name, repository, rest, body):
        modes = {
            file["path"]: "lfs" if file["path"].endswith(".safetensors") else "regular"
            for file in json.loads(body)["files"]
        }
        self.answer(
            {"files": [{"path": path, "uploadMode": mode, "shouldIgnore": False} for path, mode in modes.items()]}
        )

    def on_info(self, name, repository, rest, body):
        objects = json.loads(body)["objects"]
        for item in objects:
            place = f"{self.server.url}/storage/{item['oid']}"
            count = math.ceil(item["size"] / PART_SIZE)
            parts = {"chunk_size": str(PART_SIZE), **{f"{n:05}": f"{place}/{n}" for n in range(1, count + 1)}}
            item["actions"] = {
                "upload": {"href": f"{place}/done", "header": parts} if count > 1 else {"href": f"{place}/1"}
            }
        self.answer({"objects": objects})

    def on_commit(self, name, repository, rest, body):
        for kind, value in ((line["key"], line["value"]) for line in map(json.loads, body.splitlines())):
            if kind == "file":
                repository.files[value["path"]] = base64.b64decode(value["content"])
            elif kind == "deletedFile":
                del repository.files[value["path"]]
            elif kind == "lfsFile":
                data = b"".join(part for _, part in sorted(self.server.parts[value["oid"]].items()))
                assert hashlib.sha256(data).hexdigest() == value["oid"]
                repository.files[value["path"]] = data
        repository.commits += 1
        self.answer({"commitUrl": f"{self.server.url}/{name}/commit/{repository.sha}", "commitOid": repository.sha})

    def on_resolve(self, name, repository, rest, body):
        if (data := repository.files.get(rest.partition("/")[2])) is None:
            return self.answer({}, 404, X_Error_Code="EntryNotFound", X_Repo_Commit=repository.sha)
        return self.answer(data, ETag=f'"{hashlib.sha1(data).hexdigest()}"', X_Repo_Commit=repository.sha)


@contextmanager
def serve_hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.repositories = {}
        server.parts = {}
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()

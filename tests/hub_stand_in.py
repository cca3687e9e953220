"""Just enough of the Hugging Face Hub, on localhost, to upload to and download from."""

import base64
import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

COMMIT = "a" * 40


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos = {}  # "user/name" to {path: bytes}
        self.created = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def environment(self, home):
        return {"HF_ENDPOINT": self.url, "HF_HOME": home, "HF_TOKEN": "hf_stand_in", "HF_HUB_DISABLE_XET": "1"}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def reply(self, body, status=200, **headers):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), "X-Repo-Commit": COMMIT, **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    def do_POST(self):
        body, path = self.rfile.read(int(self.headers["Content-Length"])), urlsplit(self.path).path
        if path == "/api/repos/create":
            request = json.loads(body)
            name = f"{request['organization']}/{request['name']}"
            self.server.repos.setdefault(name, {})
            self.server.created.append(request)
            self.reply({"url": f"{self.server.url}/{'datasets/' * (request.get('type') == 'dataset')}{name}"})
        elif "/preupload/" in path:
            files = json.loads(body)["files"]
            self.reply({"files": [{"path": x["path"], "uploadMode": "regular", "shouldIgnore": False} for x in files]})
        elif found := re.match(r"/api/\w+/([^/]+/[^/]+)/commit/", path):
            for line in map(json.loads, body.splitlines()):
                if line["key"] == "file":
                    self.server.repos[found[1]][line["value"]["path"]] = base64.b64decode(line["value"]["content"])
            self.reply({"commitUrl": f"{self.server.url}/{found[1]}/commit/{COMMIT}", "commitOid": COMMIT})
        else:
            self.reply({})

    def do_GET(self):
        path = unquote(urlsplit(self.path).path)
        found = re.match(r"(/api)?(?:/models|/datasets)?/([^/]+/[^/]+)(?:/(resolve|tree|revision)/[^/]+/?(.*))?", path)
        files = self.server.repos.get(found[2]) if found else None
        if files is None:
            self.reply({"error": "Repository not found"}, 404, X_Error_Code="RepoNotFound")
        elif found[3] == "resolve" and found[4] in files:
            self.reply(files[found[4]], ETag=f'"{hashlib.sha1(files[found[4]]).hexdigest()}"')
        elif found[3] == "tree" and not found[4]:
            self.reply([{"type": "file", "path": x, "size": len(files[x]), "oid": COMMIT} for x in files])
        elif found[1] and found[3] != "tree":
            self.reply({"id": found[2], "sha": COMMIT, "siblings": [{"rfilename": name} for name in files]})
        else:
            self.reply({"error": "Entry not found"}, 404, X_Error_Code="EntryNotFound")

    do_HEAD = do_GET

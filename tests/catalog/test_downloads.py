"""Downloads from a stand-in for the hub, on loopback, which fails as the real one does."""

import errno
import hashlib
import json
import os
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from huggingface_hub import constants, file_download
from huggingface_hub.utils import _http

import explorer_core as ex
from explorer_core.catalog.hub import store

NAME, COMMIT = "someone/tiny", "a" * 40


class Hub(BaseHTTPRequestHandler):
    """``server.fault`` is a status for every request, "gated", "cut" or None."""

    def do_GET(self):
        files, fault = self.server.files, self.server.fault
        if NAME not in self.path:
            return self.answer(404, b"{}")
        if isinstance(fault, int):
            return self.answer(fault, b"{}")
        if "/tree/" in self.path:
            listing = [
                {"type": "file", "path": name, "size": len(content), "oid": digest(content)}
                for name, content in files.items()
            ]
            return self.answer(200, json.dumps(listing).encode())
        if self.path.startswith("/api/"):
            return self.answer(200, json.dumps({"id": NAME, "sha": COMMIT}).encode())
        if fault == "gated":
            return self.answer(401, b"{}", {"X-Error-Code": "GatedRepo"})
        content = files[self.path.rpartition("/")[2]]
        headers = {"X-Repo-Commit": COMMIT, "ETag": digest(content)}
        self.answer(200, content, headers, cut=fault == "cut" and self.path.endswith("tensors"))

    do_HEAD = do_GET

    def answer(self, status, body, headers=(), cut=False):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[: len(body) // 2] if cut else body)

    def log_message(self, *arguments):
        pass


def digest(content):
    return hashlib.sha1(content).hexdigest()


@pytest.fixture
def hub(tiny_folder, tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.fault = None
        server.files = {path.name: path.read_bytes() for path in tiny_folder("t5").iterdir()}
        address = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        impatient = SimpleNamespace(**vars(time) | {"sleep": lambda seconds: None})
        for retrying in (file_download, _http):
            monkeypatch.setattr(retrying, "time", impatient)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (429, "too many requests.*Try again"),
        (503, r"out of order \(HTTP 503\)"),
        (404, "no such model"),
        (403, "refused the request"),
        ("gated", "gated. Accept its terms"),
        ("cut", "broke off"),
    ],
)
def test_a_failure_names_its_cause_and_spoils_no_later_try(hub, any_tiny, fault, message):
    hub.fault = fault
    with pytest.raises(ex.InputError, match=message):
        ex.load(NAME)
    assert store.on_disk(NAME) is None
    hub.fault = None
    assert ex.translate(ex.load(NAME), "a bed") == ex.translate(any_tiny("t5"), "a bed")


def test_a_full_disk_is_not_called_offline(hub, monkeypatch):
    def write(*arguments, **options):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(file_download, "http_get", write)
    with pytest.raises(ex.InputError, match=r"cannot be saved in .*No space left.*HF_HOME"):
        ex.load(NAME)


def test_only_pickled_weights_are_not_fetched(hub, tmp_path):
    hub.files["pytorch_model.bin"] = hub.files.pop("model.safetensors")
    with pytest.raises(ex.InputError, match=f"convert them.*'{NAME}'"):
        ex.load(NAME)
    assert not list(tmp_path.rglob("*.bin"))

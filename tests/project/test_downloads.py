"""Every download here comes from a server of the test's own, on loopback."""

import errno
import hashlib
import http.server
import os
import threading

import pytest
from published import pinned_to

import neurowire as nw
from neurowire import waiting
from neurowire.data.published import finding
from neurowire.project import downloads

CONTENT = b"the published file"


class Publisher(http.server.BaseHTTPRequestHandler):
    """It answers as Hugging Face does, and refuses the User-Agent of `requests`."""

    def do_HEAD(self):
        self.send_response(403 if self.headers["User-Agent"].startswith("python-requests") else self.server.status)
        self.send_header("Content-Length", str(len(self.server.content)))
        self.send_header("ETag", f'"{hashlib.sha256(CONTENT).hexdigest()}"')
        self.send_header("X-Repo-Commit", "a" * 40)
        self.end_headers()

    def do_GET(self):
        self.server.paths.append(self.path)
        self.do_HEAD()
        self.wfile.write(self.server.content)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    server = http.server.HTTPServer(("127.0.0.1", 0), Publisher)
    server.status = 200
    server.paths = []
    server.content = CONTENT
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture(params=["x-rays", "resnet"])
def fetch(request, server, monkeypatch, tmp_path):
    address = f"http://127.0.0.1:{server.server_port}"
    if request.param == "x-rays":
        monkeypatch.setenv("NEUROWIRE_DOWNLOAD_DIR", str(tmp_path / "kept"))
        return downloads.Download("rays.npz", f"{address}/rays.npz", hashlib.md5(CONTENT).hexdigest(), "").fetch
    constants = {
        "ENDPOINT": address,
        "HUGGINGFACE_CO_URL_TEMPLATE": address + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_CACHE": str(tmp_path / "kept"),
        "HF_HUB_OFFLINE": False,
        "HF_HUB_DISABLE_TELEMETRY": True,
    }
    for name, value in constants.items():
        monkeypatch.setattr(f"huggingface_hub.constants.{name}", value)
    return lambda: downloads.fetch_model(pinned_to(CONTENT))


def complaint(fetch):
    with pytest.raises(nw.DataError, match="in another way, and choose that file") as caught:
        fetch()
    return str(caught.value)


def test_a_host_that_refuses_a_librarys_user_agent_gives_the_file(fetch):
    assert fetch().read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("status", "words"),
    [(401, "refused"), (403, "refused"), (404, "not there"), (429, "too many"), (500, "later"), (503, "later")],
)
def test_a_hosts_answer_is_not_called_being_offline(fetch, server, status, words):
    server.status = status
    said = complaint(fetch)
    assert words in said
    assert f"HTTP {status}" in said
    assert "offline" not in said


def test_a_file_with_the_wrong_checksum_is_not_kept(fetch, server):
    server.content = CONTENT.upper()
    assert "not the published file" in complaint(fetch)
    server.content = CONTENT
    assert fetch().read_bytes() == CONTENT


def test_no_connection_is_called_that(fetch, server):
    server.shutdown()
    server.server_close()
    assert "no connection to 127.0.0.1" in complaint(fetch)


def test_a_full_disk_is_called_that(fetch, monkeypatch, tmp_path):
    def fill_up(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(downloads._Bar, "update", fill_up)  # which is called beside each write
    assert f"{tmp_path / 'kept'} is full" in complaint(fetch)


def test_a_folder_that_cannot_be_written_is_named(fetch, tmp_path):
    (tmp_path / "kept").write_text("a file, where the folder should be")
    assert f"cannot be saved in {tmp_path / 'kept'}" in complaint(fetch)


def test_a_download_that_is_cancelled_can_be_made_again(fetch, server):
    def cancel(share):
        if share:
            raise waiting.Cancelled

    with waiting.listening(cancel), pytest.raises(waiting.Cancelled):
        fetch()
    assert fetch().read_bytes() == CONTENT


@pytest.mark.parametrize("fetch", ["resnet"], indirect=True)
def test_a_model_is_fetched_once_at_its_pinned_revision(fetch, server):
    assert fetch() == fetch() == finding.cached(pinned_to(CONTENT))
    assert server.paths == [f"/timm/resnet18.a1_in1k/resolve/{'a' * 40}/model.safetensors"]

"""Gluon's downloads, against a server on the loopback interface."""

import gzip
import hashlib
import http.server
import struct
import threading
from pathlib import Path

import pytest

from levada import keras, mx
from levada.formats.errors import DataLossError
from levada.mx.gluon.data.vision import MNIST, datasets
from levada.mx.gluon.utils import download

PORTAL = b"<html>Please sign in.</html>"
PACKED = gzip.compress(b"a,b\n" * 50)


def sha1(content):
    return hashlib.sha1(content).hexdigest()


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        content = self.server.bodies.pop(0)
        self.send_response(200)
        self.send_header("Content-Length", len(content))
        if self.path.endswith(".csv"):
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        self.wfile.write(content)


@pytest.fixture
def server(tmp_path, monkeypatch):
    """It answers with its `bodies` in turn."""
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/"
        monkeypatch.chdir(tmp_path)
        for name, value in {
            "MXNET_GLUON_REPO": server.url,
            "KERAS_HOME": tmp_path,
            "no_proxy": "127.0.0.1",
        }.items():
            monkeypatch.setenv(name, str(value))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_an_encoded_body_is_unpacked_by_mxnet_and_not_by_keras(server):
    server.bodies, text = [PACKED[:-9], PACKED, PACKED, PACKED, PACKED], gzip.decompress(PACKED)
    assert Path(download(server.url + "a.csv", sha1_hash=sha1(text))).read_bytes() == text
    assert Path(mx.test_utils.download(server.url + "b.csv")).read_bytes() == text
    assert Path(download(server.url + "c.gz")).read_bytes() == PACKED
    assert Path(keras.utils.get_file(origin=server.url + "d.csv")).read_bytes() == PACKED


def test_a_wrong_hash_is_tried_again(server):
    server.bodies = [PORTAL, PORTAL, b"abc"]
    assert Path(download(server.url + "a", sha1_hash=sha1(b"abc"), retries=3)).read_bytes() == b"abc"


def test_after_the_last_attempt_the_old_file_stays(server, tmp_path):
    server.bodies = [PORTAL] * 3
    Path("a").write_bytes(b"old")
    with pytest.raises(DataLossError, match="hash"):
        download(server.url + "a", sha1_hash=sha1(b"abc"), retries=2)
    assert len(server.bodies) == 1 and [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_portals_page_is_not_kept_as_mnist(server, tmp_path):
    server.bodies = [PORTAL] * 5
    with pytest.raises(DataLossError, match=r"t10k-images.*hash"):
        MNIST(tmp_path, train=False)
    assert not list(tmp_path.iterdir())


def test_a_damaged_dataset_is_fetched_again(server, tmp_path, monkeypatch):
    images = gzip.compress(struct.pack(">4I", 2051, 1, 28, 28) + bytes(784))
    monkeypatch.setitem(datasets._SHA1, "mnist/t10k-images-idx3-ubyte.gz", sha1(images))
    Path("t10k-images-idx3-ubyte.gz").write_bytes(PORTAL)
    Path("t10k-labels-idx1-ubyte.gz").write_bytes(gzip.compress(struct.pack(">2I", 2049, 1) + b"\7"))
    server.bodies = [images]
    with pytest.warns(UserWarning, match="downloaded again"):
        assert MNIST(tmp_path, train=False)[0][1] == 7

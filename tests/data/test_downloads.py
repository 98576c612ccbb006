"""get_file and the standard datasets, against a server on the loopback interface."""

import hashlib
import http.server
import io
import os
import pickle
import tarfile
import threading
from pathlib import Path

import numpy as np
import pytest

from levada import keras
from levada.formats import pickles
from levada.keras import dialects
from levada.keras.datasets import _cache
from tests.data.samples import pixels


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if (content := self.server.files.get(self.path[1:])) is None:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", len(content) + self.path.endswith("cut"))
        self.end_headers()
        self.wfile.write(content)


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests, server.url = {}, [], f"http://127.0.0.1:{server.server_port}/"
        monkeypatch.setenv("KERAS_HOME", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(_cache, "ORIGIN", server.url)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def archive(files):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as tar:
        for name, content in files.items():
            (entry := tarfile.TarInfo(name)).size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


@pytest.mark.parametrize("algorithm", ["md5", "sha256"])
def test_a_file_is_fetched_once_and_again_if_it_changes(algorithm, server, tmp_path):
    server.files["a.txt"], digest = b"abc", hashlib.new(algorithm, b"abc").hexdigest()
    for fetches in 1, 1, 2:
        if fetches == 2:
            (tmp_path / "datasets/a.txt").write_bytes(b"ab")
        path = keras.utils.get_file(origin=server.url + "a.txt", file_hash=digest)
        assert Path(path).read_bytes() == b"abc" and len(server.requests) == fetches


@pytest.mark.parametrize(("name", "message"), [("cut", "only 3 of 4"), ("missing", "Not Found"), ("other", "hash")])
def test_a_failed_download_leaves_nothing(name, message, server, tmp_path):
    server.files = {"cut": b"abc", "other": b"abc"}
    with pytest.raises((ConnectionError, ValueError), match=message):
        keras.utils.get_file(origin=server.url + name, file_hash="0" * 32)
    assert not list((tmp_path / "datasets").iterdir())


def test_extracted_files_are_where_either_keras_puts_them(server):
    server.files["set.tgz"] = archive({"photos/a": b"1"})
    path = Path(keras.utils.get_file("set.tgz", server.url + "set.tgz", extract=True))
    assert (path / "photos/a").read_bytes() == (path.parent / "photos/a").read_bytes() == b"1"
    path = Path(keras.utils.get_file("photos", server.url + "set.tgz", untar=True, cache_subdir="other"))
    assert os.listdir(path) == ["photos"]


def test_an_archive_cannot_write_outside_its_folder(server, tmp_path):
    server.files["set.tgz"] = archive({"../../outside": b"1"})
    with pytest.raises(ValueError, match=r"set\.tgz"):
        keras.utils.get_file(origin=server.url + "set.tgz", extract=True)
    assert not (tmp_path / "outside").exists()


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("mnist", "mnist.npz"),
        ("fashion_mnist", "fashion-mnist/train-images-idx3-ubyte.gz"),
        ("cifar10", "cifar-10-python.tar.gz"),
        ("imdb", "imdb.npz"),
    ],
)
def test_a_dataset_says_where_it_belongs_and_takes_no_other_download(name, file, server, tmp_path):
    with pytest.raises(ConnectionError, match=f"put it at {tmp_path}/datasets/{file}"):
        getattr(keras.datasets, name).load_data()
    server.files[Path(file).name] = b"something else"
    with pytest.raises(ValueError, match="hash"):
        getattr(keras.datasets, name).load_data()


@pytest.mark.parametrize("protocol", [2, 5])
@pytest.mark.parametrize("name", ["cifar-10-python.tar.gz", "cifar-10-batches-py.tar.gz"])
def test_cifar_is_read_from_an_archive_in_the_cache(name, protocol, server, tmp_path):
    batch = pickle.dumps({"data": pixels(2, 3072), "labels": [np.int64(3), 9]}, protocol)
    names = [*(f"data_batch_{n}" for n in range(1, 6)), "test_batch"]
    (tmp_path / "datasets").mkdir()
    (tmp_path / "datasets" / name).write_bytes(archive({f"cifar-10-batches-py/{name}": batch for name in names}))
    (x, y), (x_test, _) = keras.datasets.cifar10.load_data()
    assert type(x_test) is np.ndarray and x.shape == (10, 32, 32, 3) and y[:2].tolist() == [[3], [9]]
    assert x[1, 0, 1, 2] == pixels(2, 3072)[1, 2049] and not server.requests


def test_a_pickle_from_python_2_is_read():
    content = (
        b"\x80\x02cnumpy.core.multiarray\n_reconstruct\ncnumpy\nndarray\nK\x00\x85U\x01b\x87R(K\x01K\x02\x85"
        b"cnumpy\ndtype\nU\x02u1K\x00K\x01\x87R(K\x03U\x01|NNNJ\xff\xff\xff\xffJ\xff\xff\xff\xffK\x00tb"
        b"\x89U\x02\xff\x01tb."
    )
    assert pickles.load(io.BytesIO(content), "old").tolist() == [255, 1]


def test_a_dataset_file_runs_no_code(tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    (tmp_path / "datasets").mkdir()
    np.savez(tmp_path / "datasets/reuters.npz", x=np.array([MakesFolder()]), y=[0])
    with pytest.raises(ValueError, match=r"reuters\.npz: it names \w+\.mkdir"):
        keras.datasets.reuters.load_data()
    assert not (tmp_path / "made").exists()
    (tmp_path / "datasets/mnist.npz").write_bytes(b"PK\3\4")
    with pytest.raises(ValueError, match=r"mnist\.npz is cut short"):
        keras.datasets.mnist.load_data()


def test_keras_2_does_not_untar_over_a_folder_that_is_there(server):
    server.files["set.tgz"] = archive({"photos/a": b"1"})
    with dialects.speaking(dialects.KERAS_2):
        (Path(keras.utils.get_file("photos", server.url + "set.tgz", untar=True)) / "a").write_bytes(b"edited")
        assert (
            Path(keras.utils.get_file("photos", server.url + "set.tgz", untar=True), "a").read_bytes() == b"edited"
        )

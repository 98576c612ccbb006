"""Comments, names and paths in Caffe's text files may hold any bytes."""

import os
from pathlib import Path

import h5py
import numpy as np
import pytest

from levada import caffe
from levada.caffe import tools
from levada.formats.caffe.errors import DefinitionError

pytestmark = pytest.mark.usefixtures("op_by_op", "write")

HEAD = b'input: "x" input_shape { dim: 1 dim: 2 }\n'
POOLING, CONVOLUTION = "池化".encode("gbk"), "卷积".encode("gbk")


def scale(name, bottom, top):
    return b'layer { name: "%b" type: "Scale" bottom: "%b" top: "%b" }\n' % (name, bottom, top)


def net_from(content, **settings):
    Path("net.prototxt").write_bytes(content)
    return caffe.Net("net.prototxt", caffe.TEST, **settings)


@pytest.mark.parametrize("comment", [POOLING, "réseau".encode("cp1252"), b"a\rb", b'" { \xff', b"a note"])
@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_a_comment_is_passed_over(comment, ending):
    net = net_from((HEAD + b"# " + comment + b"\n" + scale(b"#1", b"x", b"y")).replace(b"\n", ending))
    assert list(net.params) == ["#1"] and net.forward(x=[[1, 2]])["y"].tolist() == [[1, 2]]


def test_names_keep_their_bytes_in_saved_and_upgraded_files():
    net = net_from(HEAD + scale(POOLING, b"x", POOLING) + scale(CONVOLUTION, POOLING, b"y"))
    for factor, (blob,) in enumerate(net.params.values(), 2):
        blob.data[...] = factor
    net.save("model")
    tools.upgrade("net.prototxt", "upgraded")
    assert POOLING in Path("model").read_bytes() and POOLING in Path("upgraded").read_bytes()
    escaped = b"".join(b"\\%o" % byte for byte in POOLING)  # As Caffe's own tools write it.
    other = net_from(HEAD + scale(CONVOLUTION, b"x", b"h") + scale(escaped, b"h", b"y"), weights="model")
    assert [blob.data[0] for (blob,) in other.params.values()] == [3, 2]


def test_escapes_of_utf_8_and_of_backslashes():
    assert list(net_from(HEAD + scale(rb"\303\251\\303", b"x", b"y")).params) == ["é\\303"]


def test_paths_in_a_net_and_in_its_list():
    with h5py.File("a.h5", "w") as file:
        file["x"] = np.array([[1.0], [2.0]])
    os.link("a.h5", POOLING)
    Path(os.fsdecode(CONVOLUTION)).write_bytes(POOLING + b" a.h5\r\n")
    source = b'hdf5_data_param { source: "%b" batch_size: 4 }' % CONVOLUTION
    net = net_from(b'layer { name: "in" type: "HDF5Data" top: "x" %b }' % source)
    assert net.forward()["x"].ravel().tolist() == [1, 2, 1, 2]


def test_such_bytes_elsewhere_are_an_error_at_their_line():
    with pytest.raises(DefinitionError, match=r"net\.prototxt:2:"):
        net_from(HEAD + POOLING + scale(b"a", b"x", b"y"))

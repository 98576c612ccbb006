"""Records of images, and files that are not what their readers expect."""

import pickle

import numpy as np
import pytest

from levada import mx
from levada.formats.errors import DataLossError


@pytest.fixture
def records(tmp_path):
    writer = mx.recordio.MXIndexedRecordIO(tmp_path / "a.idx", tmp_path / "a.rec", "w")
    writer.write_idx(7, mx.recordio.pack_img((0, 3.0, 7, 0), np.full((2, 4, 3), [10, 20, 30]), img_fmt=".png"))
    writer.close()
    return tmp_path / "a.rec"


def test_packed_images_have_blue_first(records):
    dataset = pickle.loads(pickle.dumps(mx.gluon.data.vision.ImageRecordDataset(str(records))))
    assert dataset[0][0][0, 0].asnumpy().tolist() == [30, 20, 10]
    header, pixels = mx.recordio.unpack_img(mx.recordio.MXRecordIO(records, "r").read())
    assert (header.label, pixels[0, 0].tolist()) == (3, [10, 20, 30])


def test_a_record_that_is_cut_short(records):
    records.write_bytes(records.read_bytes()[:-9])
    with pytest.raises(DataLossError, match=r"a\.rec has no whole record at byte 0"):
        mx.recordio.MXRecordIO(records, "r").read()


def test_augmentation_that_is_lacking_is_refused(records):
    with pytest.raises(mx.MXNetError, match="`max_rotate_angle`"):
        mx.io.ImageRecordIter(path_imgrec=records, data_shape=(3, 2, 2), batch_size=1, max_rotate_angle=10)


def test_csv_from_a_spreadsheet(tmp_path):
    (path := tmp_path / "a.csv").write_bytes(b'\xef\xbb\xbf1, "2.5",\r\n,,\r\n3,4,\r\n')
    batch = mx.io.CSVIter(data_csv=path, data_shape=2, batch_size=2).next()
    assert batch.data[0].asnumpy().tolist() == [[1, 2.5], [3, 4]]
    path.write_text("1,2\n3,n/a\n")
    with pytest.raises(DataLossError, match=r"a\.csv, line 2"):
        mx.io.CSVIter(data_csv=path, data_shape=2, batch_size=2)

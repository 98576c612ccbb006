"""Arrays in Caffe's binary and HDF5 files: .caffemodel, .solverstate and .binaryproto."""

import io
import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from levada.formats import atomic, hdf5
from levada.formats.caffe import strings
from levada.formats.errors import DataLossError
from levada.formats.guard import blaming
from levada.formats.limits import is_shape
from levada.formats.protos import Schema

File = str | os.PathLike[str]

_HDF5_SIGNATURE = b"\x89HDF"

# The same wire format as the full schema, cut down to the arrays. So a fork's settings cannot get in the way, and
# packed numbers come as bytes, which NumPy takes whole.
_wire = Schema(
    "caffe_arrays",
    {
        "Shape": "packed int64 dim = 1",
        "Blob": """
            int32 num = 1; int32 channels = 2; int32 height = 3; int32 width = 4; Shape shape = 7
            repeated bytes data = 5; repeated bytes diff = 6
            repeated bytes double_data = 8; repeated bytes double_diff = 9
        """,
        "Layer": "bytes name = 1; repeated Blob blobs = 7",
        "V0": "bytes name = 1; repeated Blob blobs = 50",
        "V1": "V0 layer = 1; bytes name = 4; repeated Blob blobs = 6",
        "Net": "repeated V1 layers = 2; repeated Layer layer = 100",
        "State": "int32 iter = 1; bytes learned_net = 2; repeated Blob history = 3; int32 current_step = 4",
    },
    syntax="proto2",
)


class State(NamedTuple):
    """What a solver needs to go on. `model` is the path of the weights."""

    iteration: int
    model: str
    history: Sequence[np.ndarray]
    current_step: int


def _parsed(kind: Any, content: bytes, what: str) -> Any:
    from google.protobuf.message import DecodeError

    try:
        return kind.FromString(content)
    except DecodeError:
        inside = _cut_layer(content) if kind is _wire.Net else ""
        raise DataLossError(f"{what} is cut short, damaged or of another kind{inside}.") from None


def _varint(content: memoryview, at: int) -> tuple[int, int]:
    value = 0
    for place, byte in enumerate(content[at : at + 10]):
        value |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return value, at + place + 1
    return value, len(content)


def _strings(content: memoryview) -> Iterator[tuple[int, memoryview, bool]]:
    """Each field of a message that has a length: its number, what there is of it, and whether that is all."""
    at = 0
    while at < len(content):
        tag, at = _varint(content, at)
        length, at = _varint(content, at)
        if tag & 7 == 2:
            yield tag >> 3, content[at : at + length], at + length <= len(content)
            at += length
        elif tag & 7:
            return


def _cut_layer(content: bytes) -> str:
    """The parser says nothing of where it stopped, so walk the layers to find the one that the file ends in."""
    for number, layer, is_whole in _strings(memoryview(content)):
        if number in (2, 100) and not is_whole:
            fields = {field: value for field, value, _ in _strings(layer)}
            if number == 2 and 1 in fields:
                number, fields = 100, {field: value for field, value, _ in _strings(fields[1])}
            if name := fields.get(1 if number == 100 else 4):
                return f': it ends inside layer "{bytes(name).decode(errors="replace")}"'
    return ""


def _array(blob: Any, what: str, field: str = "data") -> np.ndarray:
    is_legacy = any(map(blob.HasField, ("num", "channels", "height", "width")))
    shape = (blob.num, blob.channels, blob.height, blob.width) if is_legacy else tuple(blob.shape.dim)
    doubles = getattr(blob, f"double_{field}")
    content, dtype = b"".join(doubles or getattr(blob, field)), np.dtype("<f8" if doubles else "<f4")
    if not is_shape(shape) or len(content) != math.prod(shape) * dtype.itemsize:
        raise DataLossError(f"{what} has the shape {shape}, but {len(content) // dtype.itemsize} values.")
    return np.frombuffer(content, dtype).astype(np.float32, copy=False).reshape(shape)


def _numbers(array: np.ndarray, what: str) -> np.ndarray:
    if array.dtype.kind not in "fiu":
        raise DataLossError(f"{what} holds {array.dtype}, not numbers.")
    return array.astype(np.float32, copy=False)


def _blob(data: np.ndarray, diff: np.ndarray | None = None) -> Any:
    diffs = [] if diff is None else [np.asarray(diff, "<f4").tobytes()]
    return _wire.Blob(shape={"dim": data.shape}, data=[np.asarray(data, "<f4").tobytes()], diff=diffs)


def decode_blob(content: bytes, what: str, field: str = "data") -> np.ndarray:
    """The `data` or `diff` of a serialized BlobProto. `what` names it, for errors."""
    return _array(_parsed(_wire.Blob, content, what), what, field)


def encode_blob(data: np.ndarray, diff: np.ndarray | None = None) -> bytes:
    return bytes(_blob(data, diff).SerializeToString())


def read_blob(path: File) -> np.ndarray:
    return decode_blob(Path(path).read_bytes(), str(path))


def write_mean(path: File, mean: np.ndarray) -> None:
    """An image of (channels, height, width), with the four named sizes that older readers look for."""
    blob = _blob(mean)
    blob.ClearField("shape")
    blob.num, blob.channels, blob.height, blob.width = 1, *mean.shape
    atomic.write(path, blob.SerializeToString())


def read_model(path: File) -> dict[str, dict[int, np.ndarray]]:
    """The weights of each layer that has any, by number. An HDF5 file leaves out those that a layer borrows."""
    content, layers = Path(path).read_bytes(), dict[str, dict[int, np.ndarray]]()
    if content.startswith(_HDF5_SIGNATURE):
        contents = hdf5.read(io.BytesIO(content), path)
        if "data" not in contents.groups:
            raise DataLossError(f"{path} is not a Caffe model: it has no group named data.")
        for key, array in contents.arrays.items():
            name, _, last = key.removeprefix("data/").rpartition("/")
            if key.startswith("data/") and last.isdecimal() and len(last) < 10:
                layers.setdefault(name, {})[int(last)] = _numbers(array, f"In {path}, {key}")
        return layers
    net = _parsed(_wire.Net, content, str(path))
    del content
    if not net.layer and not net.layers:
        raise DataLossError(f"{path} is not a Caffe model: it holds no layers.")
    for layer in (*net.layer, *(old.layer if old.HasField("layer") else old for old in net.layers)):
        name = strings.decoded(layer.name)
        for number, blob in enumerate(layer.blobs):
            layers.setdefault(name, {})[number] = _array(blob, f'In {path}, weight {number} of layer "{name}"')
    return layers


def write_model(path: File, net: Any, blobs: Iterable[Iterable[bytes]]) -> None:
    """`net` is a NetParameter without weights, and `blobs` has the encoded ones of each of its layers."""
    saved = type(net)()
    saved.CopyFrom(net)
    for layer, own in zip(saved.layer, blobs, strict=True):
        for blob in own:
            layer.blobs.add().MergeFromString(blob)
    content = saved.SerializeToString()
    if any(strings.encoded(layer.name) != layer.name.encode() for layer in net.layer):
        saved = _wire.Net.FromString(content)  # Its names are bytes.
        for layer in saved.layer:
            layer.name = strings.encoded(layer.name.decode())
        content = saved.SerializeToString()
    atomic.write(path, content)


def write_hdf5(path: File, arrays: Mapping[str, np.ndarray], groups: Iterable[str] = ()) -> None:
    with atomic.replacing(path) as draft, draft.open("w+b") as file:
        hdf5.write(file, hdf5.Contents(dict(arrays), {group: {} for group in groups}))


def read_state(path: File) -> State:
    content = Path(path).read_bytes()
    if not content.startswith(_HDF5_SIGNATURE):
        state = _parsed(_wire.State, content, str(path))
        if not state.HasField("iter"):
            raise DataLossError(f"{path} is not a solver state: it has no iteration.")
        history = [_array(blob, f"In {path}, history {number}") for number, blob in enumerate(state.history)]
        return State(state.iter, os.fsdecode(state.learned_net), history, state.current_step)
    arrays = hdf5.read(io.BytesIO(content), path).arrays
    count = sum(key.startswith("history/") for key in arrays)
    if missing := {"iter", "current_step", *(f"history/{n}" for n in range(count))} - arrays.keys():
        raise DataLossError(f"{path} is not a solver state: it has no {max(missing)}.")
    with blaming(path):
        history = [_numbers(arrays[f"history/{n}"], f"In {path}, history {n}") for n in range(count)]
        model = os.fsdecode(arrays["learned_net"].item()) if "learned_net" in arrays else ""
        return State(int(arrays["iter"].item()), model, history, int(arrays["current_step"].item()))


def write_state(path: File, state: State, as_hdf5: bool) -> None:
    if as_hdf5:
        counts = {"iter": state.iteration, "current_step": state.current_step}
        arrays = {name: np.array([count], np.int32) for name, count in counts.items()}
        arrays["learned_net"] = np.array(os.fsencode(state.model) + b"\0")  # Caffe reads it as a C string.
        write_hdf5(path, arrays | {f"history/{n}": array for n, array in enumerate(state.history)}, ["history"])
    else:
        fields = {
            "iter": state.iteration,
            "learned_net": os.fsencode(state.model),
            "current_step": state.current_step,
        }
        atomic.write(path, _wire.State(history=map(_blob, state.history), **fields).SerializeToString())

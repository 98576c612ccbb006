"""ONNX's messages as the engine's types and tensors, and the files that hold them."""

import math
import os
from pathlib import Path, PurePosixPath, PureWindowsPath

import numpy as np
from google.protobuf.message import DecodeError

from levada.core import dtypes
from levada.core.conversion import as_array
from levada.core.dtypes import DType
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.formats import guard, limits
from levada.formats.errors import DataLossError, NotFoundError, UnimplementedError
from levada.formats.onnx_messages import ELEMENT_TYPES, Message, messages, read_model

_SAME_NAME = "int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 bfloat16 bool string complex64 complex128"
DTYPES: dict[int, DType] = {
    ELEMENT_TYPES.index("FLOAT"): dtypes.float32,
    ELEMENT_TYPES.index("DOUBLE"): dtypes.float64,
    **{ELEMENT_TYPES.index(name.upper()): dtypes.as_dtype(name) for name in _SAME_NAME.split()},
}
CODES = {dtype: code for code, dtype in DTYPES.items()}

_FIELDS: dict[DType, tuple[str, type]] = {
    **dict.fromkeys((dtypes.float32, dtypes.complex64), ("float_data", np.float32)),
    **dict.fromkeys((dtypes.float64, dtypes.complex128), ("double_data", np.float64)),
    **dict.fromkeys((dtypes.uint32, dtypes.uint64), ("uint64_data", np.uint64)),
    dtypes.int64: ("int64_data", np.int64),
}
"""Where a tensor without raw data has its elements, and as what. Those of other types are in `int32_data`."""

_NOT_ONNX = "it is cut short, or is not an ONNX model."


def read(path: Path) -> tuple[Message, list[np.ndarray | None]]:
    """The message, and the raw data of its large initializers. `tensor_of` reads any external data."""
    if not path.is_file():
        raise NotFoundError("there is no such file.")
    try:
        return read_model(path)
    except (DecodeError, ValueError) as error:
        raise DataLossError(_NOT_ONNX) from error


def check_whole(model: Message) -> None:
    """Much that is no model parses as one, and so does a model that is cut between two fields."""
    if model.ir_version < 1 or not model.graph.output or (model.ir_version >= 3 and not model.opset_import):
        raise DataLossError(_NOT_ONNX)
    if not all(value.name for value in model.graph.output):
        raise DataLossError("one of its outputs has no name.")


def labels_of(model: Message) -> tuple[str, ...]:
    """The names of the classes, as Levada's exporter notes them. Other tools put other things under that key."""
    notes = {entry.key: entry.value for entry in model.metadata_props}
    try:
        labels = limits.parse_json(notes.get("labels", "[]"))
    except ValueError:
        return ()
    return tuple(labels) if isinstance(labels, list) and all(isinstance(x, str) for x in labels) else ()


def dtype_of(code: int, owner: str) -> DType:
    if code not in DTYPES:
        name = ELEMENT_TYPES[code] if code in range(len(ELEMENT_TYPES)) else code
        raise UnimplementedError(f"{owner} has the element type {name}, which Levada lacks.")
    return DTYPES[code]


def _tensor_type(value: Message, owner: str) -> Message:
    if (kind := value.type.WhichOneof("value")) not in ("tensor_type", None):
        kind = kind.removesuffix("_type").replace("_", " ")
        raise UnimplementedError(f"{owner} is of the kind {kind!r}, but a model takes and gives only tensors.")
    return value.type.tensor_type


def input_type(value: Message) -> TensorType:
    owner = f"the input {value.name!r}"
    declared = _tensor_type(value, owner)
    sizes = (d.dim_value if d.HasField("dim_value") and d.dim_value >= 0 else None for d in declared.shape.dim)
    return TensorType(dtype_of(declared.elem_type, owner), tuple(sizes) if declared.HasField("shape") else None)


def output_dtype(value: Message) -> DType | None:
    """None if the file does not say."""
    owner = f"the output {value.name!r}"
    code = _tensor_type(value, owner).elem_type
    return dtype_of(code, owner) if code else None


def tensor_of(message: Message, path: Path | None, raw: np.ndarray | None = None) -> Tensor:
    """`path` is the model's file, beside which any external data lies. `raw` stands for the message's raw data."""
    if isinstance(message, messages.SparseTensor):
        return _dense(message, path)
    owner = f"the tensor {message.name!r}"
    dtype = dtype_of(message.data_type, owner)
    try:
        if not limits.is_shape(message.dims):
            raise ValueError("a size is negative, or too large")
        if message.is_external:
            return Tensor.of(_external(message, dtype, path, owner))
        return Tensor.of(_elements(message, dtype, raw).reshape(tuple(message.dims)))
    except DataLossError:
        raise
    except ValueError as error:
        raise DataLossError(f"{owner} of shape {tuple(message.dims)} is damaged: {error}.") from error


def _elements(message: Message, dtype: DType, raw: np.ndarray | None) -> np.ndarray:
    if message.HasField("segment"):
        raise ValueError("it is a segment of another")
    if dtype is dtypes.string:
        return as_array(np.array(list(message.string_data), object), dtype)
    if raw is not None or message.HasField("raw_data"):
        data = np.frombuffer(message.raw_data, np.uint8) if raw is None else raw
        return data != 0 if dtype.is_bool else data.view(dtype.numpy)
    field, stored = _FIELDS.get(dtype, ("int32_data", np.int32))
    values: np.ndarray = np.array(getattr(message, field), stored)
    if dtype.is_floating and dtype.size == 2:  # The integers are its bits.
        values = values.astype(np.uint16)
    return values.view(dtype.numpy) if dtype.is_inexact else values.astype(dtype.numpy)


def _dense(message: Message, path: Path | None) -> Tensor:
    values, indices = (np.asarray(tensor_of(part, path)) for part in (message.values, message.indices))
    guard.claim_filled(math.prod(message.dims) * values.itemsize, f"the sparse tensor {message.values.name!r}")
    try:
        dense = np.zeros(tuple(message.dims), values.dtype)
        dense[np.unravel_index(indices, dense.shape) if indices.ndim == 1 else tuple(indices.T)] = values
    except (ValueError, IndexError, TypeError) as error:
        raise DataLossError(f"the sparse tensor {message.values.name!r} is damaged: {error}.") from error
    return Tensor.of(dense)


def _external(message: Message, dtype: DType, path: Path | None, owner: str) -> np.ndarray:
    entries = {entry.key: entry.value for entry in message.external_data}
    file = _beside(path, entries.get("location", ""), owner)
    count = math.prod(message.dims)
    needed, available = count * dtype.size, file.stat().st_size
    offset, length = int(entries.get("offset", 0)), int(entries.get("length", needed))
    if length != needed or not 0 <= offset <= available - length:
        raise DataLossError(
            f"{owner} needs {needed} bytes, and is said to be the {length} from offset {offset} of {file}, "
            f"which has {available}."
        )
    guard.claim(needed, owner, source=file)  # Many tensors could name the same bytes.
    return np.fromfile(file, dtype.numpy, count, offset=offset).reshape(tuple(message.dims))


def _beside(path: Path | None, location: str, owner: str) -> Path:
    """The file of external data. Download caches link a model and its data into one other folder, which counts."""
    if path is None:
        raise DataLossError(f"{owner} is kept in the file {location!r}.", remedy="Load the model by its path.")
    is_plain = not any(p.anchor or ".." in p.parts for p in (PurePosixPath(location), PureWindowsPath(location)))
    file = path.parent / location
    if is_plain and not os.path.isfile(file):
        raise NotFoundError(f"{owner} is kept in {location!r}, but the model's folder has no such file.")
    if not is_plain or not any(map(file.resolve().is_relative_to, (path.parent.resolve(), path.resolve().parent))):
        raise DataLossError(f"{owner} is kept in {location!r}, which is outside the model's folder.")
    return file

"""The functions of cuBLAS and cuDNN that Levada calls.

CuPy has no cuDNN, and its cuBLAS refuses to be captured in a graph, so both are called directly.
"""

import ctypes
import functools
from collections.abc import Callable
from typing import Any

from levada.core.errors import OpError

_TYPES: dict[str, Any] = {"p": ctypes.c_void_p, "i": ctypes.c_int, "l": ctypes.c_longlong, "z": ctypes.c_size_t}

DIRECTIONS = ("Forward", "BackwardData", "BackwardFilter")

SIGNATURES = {
    "cublas": {
        "Create_v2": "p",
        "SetStream_v2": "pp",
        "SetWorkspace_v2": "ppz",
        **{f"{precision}gemmStridedBatched": "piiiiippilpilppili" for precision in "SD"},
    },
    "cudnn": {
        "Create": "p",
        "SetStream": "pp",
        **{
            f"{verb}{x}Descriptor": "p"
            for verb in ("Create", "Destroy")
            for x in ("Tensor", "Filter", "Convolution")
        },
        "SetTensor4dDescriptor": "piiiiii",
        "SetFilter4dDescriptor": "piiiiii",
        "SetConvolution2dDescriptor": "piiiiiiii",
        "SetConvolutionGroupCount": "pi",
        "SetConvolutionMathType": "pi",
        **{f"GetConvolution{direction}Algorithm_v7": "pppppipp" for direction in DIRECTIONS},
        **{f"GetConvolution{direction}WorkspaceSize": "pppppip" for direction in DIRECTIONS},
        **{f"Convolution{direction}": "pppppppipzppp" for direction in DIRECTIONS},
    },
}
"""Each parameter is a pointer, an int, a long long or a size. Each function gives a status: 0 if all is well."""

CONSTANTS = {
    "CUBLAS_OP_N": 0,
    "CUBLAS_OP_T": 1,
    "CUDNN_CROSS_CORRELATION": 1,
    "CUDNN_DATA_FLOAT": 0,
    "CUDNN_FMA_MATH": 3,
    "CUDNN_TENSOR_NHWC": 1,
}


class Choice(ctypes.Structure):
    """One algorithm for a convolution. The three directions have the same fields."""

    _fields_ = (
        ("algo", ctypes.c_int),
        ("status", ctypes.c_int),
        ("time", ctypes.c_float),
        ("memory", ctypes.c_size_t),
        ("determinism", ctypes.c_int),
        ("mathType", ctypes.c_int),
        ("reserved", ctypes.c_int * 3),
    )


class LibraryError(OpError, RuntimeError):
    """cuBLAS or cuDNN has refused a call."""


def load(name: str) -> Any:
    from cuda.pathfinder import load_nvidia_dynamic_lib

    return ctypes.CDLL(load_nvidia_dynamic_lib(name).abs_path)


class Library:
    """`library("Name", *arguments)` calls a function, and raises if that fails."""

    def __init__(self, prefix: str, describer: str) -> None:
        loaded, self._prefix = load(prefix), prefix
        self._describe = ctypes.cast(loaded[prefix + describer], ctypes.CFUNCTYPE(ctypes.c_char_p, ctypes.c_int))
        self._functions: dict[str, Callable[..., int]] = {
            name: ctypes.cast(loaded[prefix + name], ctypes.CFUNCTYPE(ctypes.c_int, *map(_TYPES.get, letters)))  # type: ignore[arg-type]
            for name, letters in SIGNATURES[prefix].items()
        }

    def __call__(self, name: str, *arguments: Any) -> None:
        if status := self._functions[name](*arguments):
            raise LibraryError(f"{self._prefix}{name} has failed: {self._describe(status).decode()}.")

    def create(self, name: str) -> int | None:
        self(name, ctypes.byref(made := ctypes.c_void_p()))
        return made.value


@functools.cache
def cublas() -> Library:
    return Library("cublas", "GetStatusString")


@functools.cache
def cudnn() -> Library:
    return Library("cudnn", "GetErrorString")

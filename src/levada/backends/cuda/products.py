"""Matrix products by cuBLAS and convolutions by cuDNN, in full float32: neither may round to TF32."""

import ctypes
import functools
import weakref
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from levada.backends.cuda.card import Block, Card
from levada.backends.cuda.libraries import CONSTANTS, Choice, LibraryError, cublas, cudnn
from levada.compiler.passes.gpu import Convolve, Gemm
from levada.core.shapes import TensorType
from levada.ops.convolution import Conv, ConvFilter, ConvTranspose

BLAS_WORKSPACE = 32 * 2**20
"""The workspace that cuBLAS advises for the largest GPUs. Without one, it would allocate inside a CUDA graph."""

CONVOLUTION_WORKSPACE = 512 * 2**20
"""cuDNN's workspace. An algorithm that needs more is skipped."""

_MOST_CHOICES = 16


class _Direction(NamedTuple):
    name: str
    order: tuple[int, int, int]
    """In which order cuDNN takes the two operands and the result."""
    filters: int
    """The position of the filters among those three, in the engine's order."""


_DIRECTIONS: dict[type, _Direction] = {
    Conv: _Direction("Forward", (0, 1, 2), 1),
    ConvTranspose: _Direction("BackwardData", (1, 0, 2), 1),
    ConvFilter: _Direction("BackwardFilter", (0, 1, 2), 2),
}


@functools.cache
def _blas(card: Card) -> tuple[Any, Block]:
    handle, workspace = cublas().create("Create_v2"), Block(BLAS_WORKSPACE)
    cublas()("SetStream_v2", handle, card.stream.ptr)
    cublas()("SetWorkspace_v2", handle, workspace.address, workspace.size)  # Setting the stream would undo this.
    return handle, workspace


@functools.cache
def _dnn(card: Card) -> tuple[Any, Block]:
    handle = cudnn().create("Create")
    cudnn()("SetStream", handle, card.stream.ptr)
    return handle, Block(CONVOLUTION_WORKSPACE)


def gemm(card: Card, op: Gemm, types: Sequence[TensorType]) -> Callable[..., None]:
    """Return a GEMM's launcher. cuBLAS is column-major, so it is asked for the transposed product, of B by A."""
    (a, _, result), handle = types, _blas(card)[0]
    batch, rows, columns = result.dims
    name, number = ("S", ctypes.c_float) if result.dtype.size == 4 else ("D", ctypes.c_double)
    op_a, op_b = (CONSTANTS["CUBLAS_OP_T" if flag else "CUBLAS_OP_N"] for flag in op.transposed)
    one, zero = ctypes.pointer(number(1)), ctypes.pointer(number(0))

    def launch(*addresses: int) -> None:
        left, right, out = ((at, x.dims[-1], x.size // batch) for at, x in zip(addresses, types, strict=True))
        sizes = columns, rows, a.size // batch // rows
        cublas()(f"{name}gemmStridedBatched", handle, op_b, op_a, *sizes, one, *right, *left, zero, *out, batch)

    return launch


class Convolution:
    """A cuDNN convolution, which is called with the addresses of its operands and its result."""

    def __init__(self, card: Card, op: Convolve, types: Sequence[TensorType]) -> None:
        (self._direction, self._order, filters), window = _DIRECTIONS[type(op.op)], op.op.window
        self._handle, self._workspace = _dnn(card)
        layout, dtype = CONSTANTS["CUDNN_TENSOR_NHWC"], CONSTANTS["CUDNN_DATA_FLOAT"]
        described = []
        for number, (first, height, width, channels) in enumerate(x.dims for x in types):
            role, settings = ("Filter", (dtype, layout)) if number == filters else ("Tensor", (layout, dtype))
            described.append(self._descriptor(role))
            cudnn()(f"Set{role}4dDescriptor", described[-1], *settings, first, channels, height, width)
        self._operands = [described[number] for number in self._order]
        self._geometry = self._descriptor("Convolution")
        steps = (*(before for before, _ in window.padding), *window.strides, *window.dilations)
        cudnn()("SetConvolution2dDescriptor", self._geometry, *steps, CONSTANTS["CUDNN_CROSS_CORRELATION"], dtype)
        cudnn()("SetConvolutionGroupCount", self._geometry, op.op.groups)
        cudnn()("SetConvolutionMathType", self._geometry, CONSTANTS["CUDNN_FMA_MATH"])
        self._algorithm = self._best_algorithm(types)

    def _descriptor(self, role: str) -> Any:
        made = cudnn().create(f"Create{role}Descriptor")
        weakref.finalize(self, cudnn(), f"Destroy{role}Descriptor", made)
        return made

    def _best_algorithm(self, types: Sequence[TensorType]) -> int:
        """Choose the first algorithm that fits the workspace, in the order of cuDNN's heuristics."""
        problem = (self._handle, *self._operands[:2], self._geometry, self._operands[2])
        choices, count, size = (Choice * _MOST_CHOICES)(), ctypes.c_int(), ctypes.c_size_t()
        cudnn()(
            f"GetConvolution{self._direction}Algorithm_v7", *problem, len(choices), ctypes.byref(count), choices
        )
        for choice in (choice for choice in choices[: count.value] if not choice.status):
            with suppress(LibraryError):  # It was offered for another type of math.
                cudnn()(f"GetConvolution{self._direction}WorkspaceSize", *problem, choice.algo, ctypes.byref(size))
                if size.value <= self._workspace.size:
                    return int(choice.algo)
        raise LibraryError(f"cuDNN has no algorithm for a convolution of {', '.join(map(str, types))}.")

    def __call__(self, *addresses: int) -> None:
        first, second, result = zip(self._operands, (addresses[number] for number in self._order), strict=True)
        one, zero = (ctypes.byref(ctypes.c_float(factor)) for factor in (1, 0))
        method = self._geometry, self._algorithm, self._workspace.address, self._workspace.size
        cudnn()(f"Convolution{self._direction}", self._handle, one, *first, *second, *method, zero, *result)

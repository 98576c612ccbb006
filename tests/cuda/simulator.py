"""A stand-in for CuPy, cuBLAS and cuDNN, written from their documentation, on which the whole back end runs.

A kernel is the very LLVM IR that becomes PTX, compiled for the CPU with its block and thread indices as loops. The
threads run backwards, new memory holds garbage, and what CUDA forbids during a capture raises.
"""

import ctypes
import itertools
import re
import sys
import types
import weakref

import numpy as np

from levada.backends.cpu.jit import ENTRY, Jit
from levada.backends.cpu.target import chosen_target
from levada.backends.cuda import card, libraries, products, ptx

CARDS = 2
MEMORY = 2**31

calls = []
"""What the host has asked of the card: "kernel", "library", "graph", "upload" or "download"."""


def view(address, shape, dtype=np.float32):
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    return np.frombuffer((ctypes.c_char * size).from_address(address), dtype).reshape(shape)


blocks, streams = weakref.WeakSet(), weakref.WeakValueDictionary()


class Memory:
    def __init__(self, size):
        if size > MEMORY:
            raise MemoryError
        self.array = np.empty(size, np.uint8)
        self.array[: 2**24] = 0xFF
        self.ptr = self.array.ctypes.data
        blocks.add(self)

    @staticmethod
    def holds(address):
        return any(0 <= address - memory.ptr <= len(memory.array) for memory in list(blocks))


class Stream:
    def __init__(self, null=False, non_blocking=False):
        self.ptr, self.captured = id(self), None
        streams[self.ptr] = self

    def put(self, kind, work):
        if self.captured is None:
            calls.append(kind)
            work()
        else:
            self.captured.append(work)

    def begin_capture(self):
        assert self.captured is None
        self.captured = []

    def end_capture(self):
        works, self.captured = self.captured, None
        return types.SimpleNamespace(launch=lambda stream: stream.put("graph", lambda: [work() for work in works]))

    def record(self, event=None):
        return self

    def wait_event(self, event):
        """Work runs in the order in which it is given. A stream that waits for a captured one is captured too."""
        self.captured = event.captured

    def synchronize(self):
        assert self.captured is None, "A stream cannot be waited for while it is captured."


def memcpyAsync(dst, src, size, kind, stream):
    stream, ends = streams[stream], (Memory.holds(src), Memory.holds(dst))
    assert all(ends) or (any(ends) and stream.captured is None)
    name = "copy" if all(ends) else "download" if ends[0] else "upload"
    stream.put(f"{name} {size}", lambda: ctypes.memmove(dst, src, size))


class Module:
    jit = None

    def load(self, cubin):
        source = cubin.decode().replace(f"@{ptx.LIBDEVICE}", "@").replace(' syncscope("device")', "")
        source = re.sub(r"declare i32 @llvm.nvvm.*", "", source)
        source = re.sub(r"call i32 @llvm.nvvm.read.ptx.sreg.(\w+).x\(\)", r"add i32 %\1, 0", source)
        (parameters,) = re.findall(rf"define ptx_kernel void @{ENTRY}\((.*?)\)", source)
        self.count = parameters.count("%")
        source = source.replace(f"ptx_kernel void @{ENTRY}(", "internal void @thread(i32 %ctaid, i32 %tid, ")
        source += f"""
            define void @{ENTRY}(i32 %grid, i32 %block, {parameters}) {{
            start:
              %all = mul i32 %grid, %block
              br label %loop
            loop:
              %left = phi i32 [%all, %start], [%n, %loop]
              %n = sub i32 %left, 1
              %ctaid = udiv i32 %n, %block
              %tid = urem i32 %n, %block
              call void @thread(i32 %ctaid, i32 %tid, {parameters})
              %more = icmp ne i32 %n, 0
              br i1 %more, label %loop, label %end
            end:
              ret void
            }}"""
        Module.jit = Module.jit or Jit(chosen_target())
        (self.code,) = Module.jit.load([source])

    def get_function(self, name):
        assert name == ENTRY
        entry = ctypes.CFUNCTYPE(None, *[ctypes.c_int32] * 2, *[ctypes.c_int64] * self.count)(self.code.address)

        def launch(grid, block, args, stream):
            assert len(args) == self.count and grid[0] > 0 and block[0] <= 1024
            stream.put("kernel", lambda: entry(grid[0], block[0], *map(int, args)))

        return launch


class Libraries:
    """Each method is the function of that name. Handles and descriptors are numbers of entries in `things`."""

    def __init__(self):
        self.things, self.numbers = {}, itertools.count(1)

    def __getitem__(self, name):
        if name.endswith("String"):
            return ctypes.CFUNCTYPE(ctypes.c_char_p, ctypes.c_int)(lambda status: None)
        library, short = re.fullmatch("(cublas|cudnn)(.*)", name).groups()
        kind = re.sub(r"^(Create|Destroy).*", r"\1", short).removesuffix("_v2")
        direction = next((x for x in libraries.DIRECTIONS if x in kind), None)
        method = getattr(self, kind.replace(direction or "", "") if direction else kind)
        signature = [libraries._TYPES[letter] for letter in libraries.SIGNATURES[library][short]]
        return ctypes.CFUNCTYPE(ctypes.c_int, *signature)(lambda *xs: method(*filter(None, [direction]), *xs) or 0)

    def Create(self, out):
        self.things[number := next(self.numbers)] = types.SimpleNamespace()
        view(out, (), np.int64)[...] = number

    def Destroy(self, thing):
        del self.things[thing]

    def SetStream(self, handle, stream):
        self.things[handle].stream = streams[stream]

    def SetWorkspace(self, handle, address, size):
        return not Memory.holds(address)

    def _gemm(self, dtype, handle, turn_a, turn_b, m, n, k, alpha, *rest):
        a, b, beta, c, count = rest[0:3], rest[3:6], rest[6], rest[7:10], rest[10]
        assert (view(alpha, (), dtype), view(beta, (), dtype)) == (1, 0)

        def matrices(place, rows, columns, is_turned=False):
            """Column-major."""
            (address, leading, stride), size = place, np.dtype(dtype).itemsize
            rows, columns = (columns, rows) if is_turned else (rows, columns)
            assert leading >= rows
            strides = (stride * size, size, leading * size)
            stack = np.lib.stride_tricks.as_strided(view(address, (1,), dtype), (count, rows, columns), strides)
            return stack.mT if is_turned else stack

        left, right, result = matrices(a, m, k, turn_a), matrices(b, k, n, turn_b), matrices(c, m, n)
        self.things[handle].stream.put(
            "library", np.errstate(all="ignore")(lambda: np.copyto(result, left @ right))
        )

    def SgemmStridedBatched(self, *arguments):
        self._gemm(np.float32, *arguments)

    def DgemmStridedBatched(self, *arguments):
        self._gemm(np.float64, *arguments)

    def SetTensor4dDescriptor(self, thing, format, dataType, n, c, h, w):
        assert (format, dataType) == (1, 0)
        self.things[thing].images = (n, h, w, c)

    def SetFilter4dDescriptor(self, thing, dataType, format, k, c, h, w):
        assert (format, dataType) == (1, 0)
        self.things[thing].filters = (k, h, w, c)

    def SetConvolution2dDescriptor(self, thing, pad_h, pad_w, u, v, dilation_h, dilation_w, mode, computeType):
        assert (mode, computeType) == (1, 0)
        self.things[thing].axes = (pad_h, u, dilation_h), (pad_w, v, dilation_w)

    def SetConvolutionGroupCount(self, thing, groupCount):
        self.things[thing].groups = groupCount

    def SetConvolutionMathType(self, thing, mathType):
        assert mathType == 3

    def GetConvolutionAlgorithm_v7(self, direction, handle, first, second, geometry, result, most, count, choices):
        """The first is not supported, and the second needs too much memory."""
        view(count, (), np.int32)[...] = 3
        for number, choice in enumerate((libraries.Choice * 3).from_address(choices)):
            choice.algo, choice.status = number, 3000 * (number == 0)

    def GetConvolutionWorkspaceSize(self, direction, handle, first, second, geometry, result, algorithm, size):
        view(size, (), np.uint64)[...] = 2**40 * (algorithm == 1)

    def Convolution(self, direction, handle, alpha, *rest):
        first, second, (geometry, algorithm, _, _, beta), result = rest[0:2], rest[2:4], rest[4:9], rest[9:]
        assert (algorithm, view(alpha, ()), view(beta, ())) == (2, 1, 0)
        roles = {"Forward": "xwy", "BackwardData": "wyx", "BackwardFilter": "xyw"}[direction]
        arrays = {
            role: view(address, getattr(self.things[thing], "filters" if role == "w" else "images"))
            for role, (thing, address) in zip(roles, (first, second, result), strict=True)
        }
        geometry = self.things[geometry]
        self.things[handle].stream.put("library", lambda: _convolve(roles, arrays, geometry.axes, geometry.groups))


def _convolve(roles, arrays, axes, groups):
    """The last of `roles` from the other two."""
    x, w, y = (arrays[role] for role in "xwy")
    arrays[roles[-1]][...] = 0
    padded = np.pad(x, [(0, 0), *((pad, pad) for pad, _, _ in axes), (0, 0)])
    for size, tap, count, (_, stride, dilation) in zip(
        padded.shape[1:], w.shape[1:], y.shape[1:], axes, strict=False
    ):
        assert count == 1 + (size - (tap - 1) * dilation - 1) // stride
    for taps in np.ndindex(w.shape[1:3]):
        steps = zip(taps, y.shape[1:], axes, strict=False)
        met = padded[:, *(slice(t * d, t * d + (count - 1) * s + 1, s) for t, count, (_, s, d) in steps)]
        parts = {"x": met, "w": w[:, *taps], "y": y}
        shaped = {role: a.reshape(*a.shape[:3], groups, -1) for role, a in parts.items() if role != "w"}
        shaped["w"] = parts["w"].reshape(groups, -1, w.shape[-1])
        first, second, result = ({"x": "nhwgc", "w": "gkc", "y": "nhwgk"}[role] for role in roles)
        term = np.einsum(f"{first},{second}->{result}", shaped[roles[0]], shaped[roles[1]])
        parts[roles[-1]] += term.reshape(parts[roles[-1]].shape)
    if roles[-1] == "x":
        x[...] = padded[:, *(slice(pad, pad + size) for size, (pad, _, _) in zip(x.shape[1:], axes, strict=False))]


class Communicator:
    """Its other ranks have the same values as this one."""

    def __init__(self, ndev, commId, rank):
        self.size = ndev

    def allReduce(self, sendbuf, recvbuf, count, datatype, op, stream):
        addend, total = (view(address, count, datatype) for address in (sendbuf, recvbuf))
        streams[stream].put("nccl", lambda: np.copyto(total, addend * self.size))


_KINDS = {f"NCCL_{name.upper()}": name for name in ("float32", "float64", "int64")}
nccl = types.SimpleNamespace(NcclCommunicator=Communicator, get_unique_id=bytes, NCCL_SUM=0, **_KINDS)
runtime = types.SimpleNamespace(
    getDeviceCount=lambda: CARDS,
    getDeviceProperties=lambda device: {"name": b"Simulated"},
    deviceGetPCIBusId=lambda device: "0000:00:00.0",
    setDevice=lambda device: None,
    memcpyAsync=memcpyAsync,
    memcpyDefault=4,
)
cuda = types.SimpleNamespace(runtime=runtime, alloc=lambda size: Memory(size), Stream=Stream, Module=Module)


def install(patch):
    """`patch` is a MonkeyPatch. Call `forget` once it is undone."""
    forget()
    patch.setitem(sys.modules, "cupy", types.SimpleNamespace(cuda=cuda))
    patch.setitem(sys.modules, "cupy.cuda.nccl", nccl)
    patch.setattr(libraries, "load", lambda name: Libraries())
    patch.setattr(ptx, "compiled", lambda nest: ptx.kernel_source(nest).encode())


def forget():
    for cached in card.survey, card.open_card, libraries.cublas, libraries.cudnn, products._blas, products._dnn:
        cached.cache_clear()

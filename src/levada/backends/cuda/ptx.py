"""Compile loop nests to PTX, which NVIDIA's driver compiles in turn for the GPU at hand."""

import functools
import hashlib
from pathlib import Path

import llvmlite.binding as llvm

from levada.backends import cache
from levada.backends.codegen.ir import Code
from levada.backends.codegen.threads import write_kernel
from levada.backends.cpu.jit import ENTRY, llvm_lock, new_machine
from levada.backends.cpu.target import Target
from levada.compiler import debugging
from levada.compiler.nests import Nest

TARGET = Target("nvptx64-nvidia-cuda", "sm_75", "", "")
"""The oldest cards that CUDA 13 supports. PTX for them runs on all later ones."""

LIBDEVICE = "__nv_"
"""The prefix of the C library's names in NVIDIA's libdevice."""

_machine = functools.cache(new_machine)


def kernel_source(nest: Nest) -> str:
    code = Code(LIBDEVICE)
    write_kernel(code, ENTRY, nest)
    return str(code)


@functools.cache
def _libdevice() -> bytes:
    from cuda.pathfinder import find_bitcode_lib

    return Path(find_bitcode_lib("device")).read_bytes()


def translate(source: str) -> bytes:
    """Compile LLVM IR to PTX, linked with libdevice if it calls that."""
    with llvm_lock, llvm.create_context() as context, llvm.parse_assembly(source, context) as module:
        machine = _machine(TARGET)
        module.triple, module.data_layout = TARGET.triple, str(machine.target_data)
        if f"@{LIBDEVICE}" in source:
            library = llvm.parse_bitcode(_libdevice(), context)
            library.triple, library.data_layout = module.triple, module.data_layout
            module.link_in(library)
            for function in module.functions:
                if function.name != ENTRY and not function.is_declaration:
                    function.linkage = "internal"
        module.verify()
        passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=2))
        passes.getModulePassManager().run(module, passes)
        return str(machine.emit_assembly(module)).encode()


def compiled(nest: Nest) -> bytes:
    source, disk = kernel_source(nest), cache.Cache(cache.folder())
    debugging.write_ir(nest, lambda: source)
    name = "levada_" + hashlib.sha256(repr((TARGET, llvm.llvm_version_info, source)).encode()).hexdigest()
    if (code := disk.get(name)) is None:
        disk.put(name, code := translate(source))
    return code

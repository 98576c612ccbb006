"""The JIT compiler: it compiles LLVM IR, caches the object code, and loads it into this process."""

import functools
import hashlib
import threading
import weakref
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import llvmlite.binding as llvm

from levada.backends import cache, codegen
from levada.backends.codegen.accumulations import write_accumulation
from levada.backends.codegen.elements import LIBRARY
from levada.backends.codegen.ir import Code
from levada.backends.codegen.loops import write_nest
from levada.backends.codegen.shims import write_external
from levada.backends.codegen.sorts import write_sort
from levada.backends.codegen.tiles import write_contraction
from levada.backends.cpu import system
from levada.backends.cpu.target import Target
from levada.compiler import debugging, machine, nests
from levada.compiler.contractions import Contraction
from levada.compiler.externals import External
from levada.compiler.nests import Nest
from levada.compiler.rows import Accumulation, Sort
from levada.core.forking import held_during_fork

Kernel = Nest | Contraction | Sort | Accumulation | External

ENTRY = "entry"
"""The name of a module's entry point, until it is renamed after the module's hash."""

llvm_lock = held_during_fork(threading.RLock())
held_during_fork(llvm.ffi.lib._lock)  # Any thread takes llvmlite's own when it drops an engine.


def kernel_source(kernel: Kernel, target: Target) -> str:
    code = Code()
    if isinstance(kernel, Nest):
        write_nest(code, ENTRY, kernel, target.machine)
    elif isinstance(kernel, External):
        write_external(code, ENTRY, kernel)
    elif isinstance(kernel, Sort):
        write_sort(code, ENTRY, kernel)
    elif isinstance(kernel, Accumulation):
        write_accumulation(code, ENTRY, kernel)
    else:
        write_contraction(code, ENTRY, kernel)
    return str(code)


def _linked(kernel: Kernel) -> Kernel:
    """Link a custom op under a name that includes its library's digest, since two libraries may use one name."""
    if not isinstance(kernel, External):
        return kernel
    symbol = kernel.symbol._replace(name=f"{kernel.symbol.name}.{kernel.symbol.library.digest}")
    llvm.add_symbol(symbol.name, kernel.symbol.address)
    return kernel._replace(symbol=symbol)


@functools.cache
def _generator_version() -> str:
    """A hash of the code generator's source, so that changing it invalidates cached kernels."""
    files = [
        *sorted(Path(codegen.__file__).parent.glob("*.py")),
        *(Path(str(module.__file__)) for module in (machine, nests)),
        Path(__file__),
    ]
    return cache.source_digest(files)


@functools.cache
def _initialize() -> None:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    for name, address in system.symbols(stem + end for stem in LIBRARY.values() for end in ("", "f")).items():
        llvm.add_symbol(name, address)


@functools.cache
def _initialize_x86() -> None:
    """Disable a pass of LLVM 22 that aborts the process on a masked load that has become a plain one."""
    llvm.set_option("levada", "-x86-disable-avoid-SFB")


def new_machine(target: Target) -> llvm.TargetMachine:
    _initialize()
    if target.is_x86:
        _initialize_x86()
    family = llvm.Target.from_triple(target.triple)
    return family.create_target_machine(target.cpu, target.features, opt=2, reloc="pic", codemodel="small")


_shared_machine = functools.cache(new_machine)


def object_code(source: str, target: Target) -> bytes:
    """Compile IR to an object file. It is already hoisted and vectorized, so only LLVM's back end runs."""
    with llvm_lock, llvm.create_context() as context, llvm.parse_assembly(source, context) as module:
        module.triple = target.triple
        module.data_layout = str(_shared_machine(target).target_data)
        module.verify()
        return bytes(_shared_machine(target).emit_object(module))


class LoadedCode:
    """A loaded function, whose address is valid for as long as this object lives."""

    def __init__(self, engine: llvm.ExecutionEngine, name: str) -> None:
        self._engine, self.name = engine, name
        self.address: int = engine.get_function_address(name)


class Jit:
    """Compiles each kernel once. Those loaded together share an LLVM engine, which is freed with the last."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self.compiled = 0
        """How many modules were not in the cache."""
        self.stamp = repr((target, target.machine, llvm.llvm_version_info))
        """All that object code depends on, other than its source."""
        self._by_name: weakref.WeakValueDictionary[str, LoadedCode] = weakref.WeakValueDictionary()
        self._by_kernel: weakref.WeakValueDictionary[Kernel, LoadedCode] = weakref.WeakValueDictionary()

    def kernels(self, kernels: Sequence[Kernel]) -> list[LoadedCode]:
        with llvm_lock:
            found = {kernel: self._by_kernel.get(kernel) for kernel in kernels}
            for kernel in found:
                debugging.write_ir(kernel, functools.partial(kernel_source, kernel, self.target))
            missing = [kernel for kernel, function in found.items() if function is None]
            # A description is much quicker to write out than the code that is generated from it.
            sources = {
                f"{_generator_version()}{k!r}": functools.partial(kernel_source, _linked(k), self.target)
                for k in missing
            }
            fresh = dict(zip(missing, self._compile(sources), strict=True))
            self._by_kernel.update(fresh)
            return [found[kernel] or fresh[kernel] for kernel in kernels]

    def load(self, sources: Sequence[str]) -> list[LoadedCode]:
        return self._compile({source: source.__str__ for source in sources})

    def cached(self, names: Sequence[str]) -> list[LoadedCode] | None:
        """Load functions by name, or return None if any of them is neither loaded nor in the cache."""
        return self._functions(names, cache.Cache(cache.folder()).get)

    def _compile(self, sources: Mapping[str, Callable[[], str]]) -> list[LoadedCode]:
        """Compile and load modules. Each key determines a module, whose IR is generated only on a cache miss."""
        disk = cache.Cache(cache.folder())
        named = {"levada_" + hashlib.sha256((self.stamp + k).encode()).hexdigest(): v for k, v in sources.items()}

        def code_of(name: str) -> bytes:
            if (code := disk.get(name)) is None:
                code = object_code(named[name]().replace(f"@{ENTRY}(", f"@{name}("), self.target)
                disk.put(name, code)
                self.compiled += 1
            return code

        return self._functions(list(named), code_of) or []

    def _functions(self, names: Sequence[str], code_of: Callable[[str], bytes | None]) -> list[LoadedCode] | None:
        with llvm_lock:
            found = {name: function for name in names if (function := self._by_name.get(name))}
            codes = {name: code_of(name) for name in names if name not in found}
            if None in codes.values():
                return None
            if codes:
                empty = llvm.parse_assembly("")
                empty.triple = self.target.triple
                engine = llvm.create_mcjit_compiler(empty, new_machine(self.target))
                for code in codes.values():
                    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
                engine.finalize_object()
                found |= {name: LoadedCode(engine, name) for name in codes}
                self._by_name.update(found)
            return [found[name] for name in names]

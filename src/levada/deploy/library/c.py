"""The header, the C++ wrapper, the examples and the Makefile of a library.

Text from a model gets into them only as an identifier that is made of it, or as an escaped string.
"""

import itertools
import shlex
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from levada.core.shapes import TensorType
from levada.deploy.library import linking
from levada.deploy.library.building import Library, Signature, identifier
from levada.deploy.library.templates import filled

_FEATURES = {"avx2": ["avx2", "fma", "bmi2"], "avx512": ["avx512f", "avx512bw", "avx512dq", "avx512vl"]}

_PURPOSES = {
    "run": "Computes the outputs.",
    "train": "Takes one step of training, and gives the loss before it. A step that fails changes nothing.",
}


def literal(text: str) -> str:
    """Octal escapes end after three digits. A question mark could start a trigraph, and a star end a comment."""
    plain = (32 <= byte < 127 and chr(byte) not in '"\\?*' for byte in range(256))
    spelled = [chr(byte) if is_plain else f"\\{byte:03o}" for byte, is_plain in enumerate(plain)]
    return '"' + "".join(spelled[byte] for byte in text.encode(errors="replace")) + '"'


class _Array(NamedTuple):
    name: str
    original: str
    type: TensorType
    counter: str
    """With free sizes, the function that gives the number of elements."""
    most: int

    @property
    def macro(self) -> str:
        """It gives the most elements that there can be."""
        return self.counter.upper()

    @property
    def element(self) -> str:
        name = self.type.dtype.name
        return {"float32": "float", "float64": "double", "bool": "bool"}.get(name, f"{name}_t")

    @property
    def stored(self) -> str:
        return "uint8_t" if self.type.dtype.is_bool else self.element


def _arrays(library: Library, side: str, types: Mapping[str, TensorType], most: Sequence[int]) -> list[_Array]:
    found: dict[str, _Array] = {}
    for (original, type), count in zip(types.items(), most, strict=True):
        name = identifier(f"{side}_{original}")
        while name in found or name == side:
            name += f"_{len(found)}"
        found[name] = _Array(name, original, type, f"{library.name}_{name}_count", count)
    return list(found.values())


class _Function:
    def __init__(self, library: Library, function: Signature) -> None:
        self.verb, self.symbol = function.name, f"{library.name}_{function.name}"
        self.has_state = bool(library.state_bytes)
        most, side = function.most_elements, "out" if function.name == "run" else function.name
        self.inputs = _arrays(library, "in", function.inputs, most[: len(function.inputs)])
        self.outputs = _arrays(library, side, function.outputs, most[len(function.inputs) :])
        lengths = self.outputs[len(self.outputs) - len(function.padded) :]
        padded = (y for y in self.outputs if y.original in function.padded)
        self._notes = [
            f"/* Along axis {function.padded[y.original]}, {y.name} has *{length.name} elements, and then zeros. */"
            for y, length in zip(padded, lengths, strict=True)
        ]
        self.arrays = [*self.inputs, *self.outputs]
        self.sizes = [f"size_{name}" for name in library.sizes]
        self._size_parameters = [f"int {size}" for size in self.sizes]

    def count(self, x: _Array) -> str:
        """An expression for its number of elements, where the sizes are variables."""
        return f"{x.counter}({', '.join(self.sizes)})" if self.sizes else x.macro

    def declaration(self, defined: set[_Array]) -> str:
        new = [x for x in self.arrays if x not in defined]
        defined.update(new)
        remark = " at the greatest sizes" * bool(self.sizes)
        lines = [f"#define {x.macro} {x.most} /* {literal(x.original)}: {x.type}{remark} */" for x in new]
        if self.sizes:
            lines += self._counters(new)
        parameters = [
            *["void *state"] * self.has_state,
            *self._size_parameters,
            *(f"const {x.element} *{x.name}" for x in self.inputs),
            *(f"{y.element} *{y.name}" for y in self.outputs),
            "void *workspace",
        ]
        return "\n".join(
            [
                *lines,
                "",
                f"/* {_PURPOSES[self.verb]} */",
                *self._notes,
                f"int {self.symbol}({', '.join(parameters)});",
            ]
        )

    def _counters(self, arrays: Sequence[_Array]) -> list[str]:
        parameters, ranks = ", ".join(self._size_parameters), [x.type.rank for x in self.arrays]
        lines = [
            "",
            f"/* Writes the shapes of the arrays of {self.symbol}, one after another: {sum(ranks)} numbers. */",
            f"int {self.symbol}_shapes({parameters}, int64_t *shapes);",
            "",
            "/* How many elements each has for these sizes, or 0 if they are refused. */",
        ]
        for x, start in zip(self.arrays, itertools.accumulate(ranks, initial=0), strict=False):
            product = " * ".join(f"shapes[{start + axis}]" for axis in range(x.type.rank)) or "1"
            lines += [
                f"static inline size_t {x.counter}({parameters}) {{",
                f"    int64_t shapes[{sum(ranks)}];",
                f"    return {self.symbol}_shapes({', '.join(self.sizes)}, shapes) ? 0 : (size_t)({product});",
                "}",
            ] * (x in arrays)
        return lines

    def method(self) -> str:
        """It gives a vector, or a structure of them if there are several outputs."""
        result, several = f"std::vector<{self.outputs[0].stored}>", len(self.outputs) > 1
        lines = []
        if several:
            result = f"{self.verb}_outputs"
            lines += [
                f"struct {result} {{",
                *(f"    std::vector<{y.stored}> {y.name};" for y in self.outputs),
                "};",
                "",
            ]
        vectors = (f"const std::vector<{x.stored}> &{x.name}" for x in self.inputs)
        parameters = ", ".join([*self._size_parameters, *vectors])
        arguments = [
            *["state()"] * self.has_state,
            *self.sizes,
            *(f"in<{x.element}>({x.name}, {self.count(x)}, {literal(x.original)})" for x in self.inputs),
            *(f"out<{y.element}>(result{f'.{y.name}' * several}, {self.count(y)})" for y in self.outputs),
            "workspace_.data()",
        ]
        lines += [f"{result} {self.verb}({parameters}) {{", f"    {result} result;"]
        if self.sizes:
            lines += [f"    int64_t shapes[{sum(x.type.rank for x in self.arrays)}];"]
            lines += [f"    check({self.symbol}_shapes({', '.join(self.sizes)}, shapes));"]
        lines += [f"    check({self.symbol}("]
        lines += [_rows(arguments, 8, "").replace("\n", ",\n" + " " * 4) + "));", "    return result;", "}"]
        return _rows(lines, 4, "")


def _rows(rows: Iterable[str], indent: int, end: str = ",") -> str:
    return "\n".join((" " * indent + row + end).rstrip() for row in rows)


def sources(library: Library) -> dict[str, str]:
    name, platform = library.name, library.platform
    run, *training = signatures = [_Function(library, function) for function in library.functions]
    vectors, defined = platform.target.vectors, set[_Array]()
    common = {"name": name, "NAME": name.upper(), "state": library.state_bytes, "vectors": vectors}
    given = (f"const int {size} = atoi(arguments[{number}]);" for number, size in enumerate(run.sizes, 1))
    common |= {"free": len(run.sizes), "given": _rows(given, 4, ""), "usage": " ".join(library.sizes).upper()}
    ends = (
        f"#define {name.upper()}_{end}_{size.upper()} {value}"
        for size, values in library.sizes.items()
        for end, value in (("MIN", values[0]), ("MAX", values[-1]))
    )
    variables = (
        f"{{{literal(x.name)}, {literal(str(x.type))}, {at}, {x.type.nbytes}}}" for x, at in library.state.items()
    )
    files = {
        f"{name}.h": filled(
            "header.h",
            **common,
            platform=platform.zig,
            bounds=_rows(ends, 0, ""),
            workspace=library.code.workspace,
            variables=_rows(variables, 8),
            functions="\n\n".join(signature.declaration(defined) for signature in signatures),
            errors=_rows(map(literal, library.errors), 8),
            labels=_rows(map(literal, library.model.labels), 8),
            supported=" && ".join(f'__builtin_cpu_supports("{x}")' for x in _FEATURES.get(vectors, ())) or "true",
        ),
        f"{name}.hpp": filled("wrapper.hpp", **common, methods="\n\n".join(x.method() for x in signatures)),
        "example.c": filled(
            "example.c",
            **common,
            has_arguments=run.has_state or bool(run.sizes),
            inputs=len(run.inputs),
            arrays=len(run.arrays),
            sizes=", ".join(f"{run.count(x)} * sizeof({x.element})" for x in run.arrays),
            arguments=", ".join(
                ["state"] * run.has_state
                + run.sizes
                + [f"({x.element} *)arrays[{n}]" for n, x in enumerate(run.arrays)]
            ),
        ),
        "Makefile": _makefile(library, bool(training)),
    }
    for train in training:
        reads = _rows((f"auto {x.name} = next<{x.stored}>({train.count(x)})" for x in train.inputs), 8, ";")
        files["train.cpp"] = filled(
            "train.cpp", **common, reads=reads, batch=", ".join([*train.sizes, *(x.name for x in train.inputs)])
        )
    return files


def _makefile(library: Library, train: bool) -> str:
    def words(items: Iterable[str]) -> str:
        return shlex.join(items).replace("$", "$$").replace("#", "\\#")

    platform, has_ready = library.platform, any(x.is_ready for x in library.extensions)
    # With musl a program is static, and so runs on any Linux and under an emulator.
    triple = platform.zig if platform.is_this_machine else platform.zig.replace("-gnu", "-musl")
    c, cpp = (linking.compiler(library, is_cpp, triple) for is_cpp in (False, True))
    is_foreign = not platform.is_this_machine or (linking.has_cpp(library) and cpp != ["c++"])
    return filled(
        "Makefile",
        name=library.name,
        train=train,
        platform=platform.zig,
        vendor=not platform.shared,
        zig=is_foreign and platform.shared,
        c=words(c),
        cpp=words(cpp),
        linker="CXX" if linking.has_cpp(library) else "CC",
        libraries=words([*linking.needed(library), *[linking.beside(library)] * has_ready]),
    )

"""Random nests of branches and loops, whose converted form must do as Python does.

`python -m tests.autograph.generated FIRST LAST [compiled]` checks a range of seeds.
"""

import contextlib
import linecache
import random
import sys
import types
import warnings

import numpy as np

from levada import tf
from levada.core.device import Device
from levada.core.dispatch import using


class OnTensors:
    """Writes a function of two floats, a count and a vector. No tensor ends one of its Python loops."""

    NAMES = ("a", "b", "c", "box.value", "table['key']")

    def __init__(self, seed):
        self.random, self.count = random.Random(seed), 0

    def source(self):
        head = ["c = a * b", "box = Box(value=a + 1)", "table = {'key': b - 1}"]
        body = [*head, *self.block(3, [], [], True), "return a + 2 * b + 3 * c + 4 * box.value + 5 * table['key']"]
        return "\n".join([self.HELPER, "def program(a, b, n, xs):", *indented(body)])

    HELPER = "def folded(x):\n    if x > 0.3:\n        return x * 0.5\n    return -x\n"

    def value(self, extra, depth=2):
        pick, names = self.random.random(), [*self.NAMES, *extra]
        if not depth or pick < 0.2:
            return self.random.choice(names)
        x, y = self.value(extra, depth - 1), self.value(extra, depth - 1)
        forms = [
            f"tf.sin({x} + {y})",
            f"tf.tanh({x} * {y})",
            f"({x} - 0.3)",
            f"folded({x})",
            f"max({x}, {y} + 0.01)",
        ]
        return f"({x} if {self.test(extra, 0)} else {y})" if pick > 0.9 else self.random.choice(forms)

    def test(self, extra, depth=1):
        pick, bound = self.random.random(), round(self.random.uniform(-0.8, 0.8), 3) + 0.00037
        if pick < 0.1:
            return self.random.choice(["True", "False", "n > 1", "tf.constant(2) > 1", "tf.size(xs) > 9"])
        if not depth or pick < 0.6:
            return f"{self.value(extra, 0)} {self.random.choice('<>')} {bound}"
        x, y = self.test(extra, depth - 1), self.test(extra, depth - 1)
        return self.random.choice(
            [f"({x} and {y})", f"({x} or {y})", f"(not {x})", f"-0.71 < {self.value(extra, 1)} < {bound}"]
        )

    def block(self, depth, extra, jumps, may_return):
        lines, extra = [], list(extra)
        for _ in range(self.random.randint(1, 3)):
            lines += self.statement(depth, extra, jumps, may_return)
        return lines

    def branch(self, depth, extra, jumps, may_return):
        lines = self.block(depth - 1, extra, jumps, may_return)
        exits = [*jumps, *jumps, *([f"return {self.value(extra)}"] if may_return else [])]
        return indented([*lines, self.random.choice(exits)] if exits and self.random.random() < 0.45 else lines)

    def statement(self, depth, extra, jumps, may_return):
        pick = self.random.random()
        self.count += 1
        own = f"v{self.count}"
        if not depth or pick < 0.3:
            if pick < 0.08:
                line = f"{own} = {self.value(extra)}"
                extra.append(own)
                return [line]
            return [f"{self.random.choice(self.NAMES)} {self.random.choice(['=', '=', '+='])} {self.value(extra)}"]
        if pick < 0.7:
            lines = [f"if {self.test(extra)}:", *self.branch(depth, extra, jumps, may_return)]
            for head in self.random.choice([[], [], ["else:"], [f"elif {self.test(extra)}:", "else:"]]):
                lines += [head, *self.branch(depth, extra, jumps, may_return)]
            return lines
        if pick < 0.75:
            return ["for _ in range(2):", *indented(self.block(depth - 1, extra, ["continue"], False))]
        heads = [
            ([f"for {own} in xs:"], own),
            ([f"for {own} in tf.range(n):"], f"tf.cast({own}, tf.float64)"),
            ([f"for {own} in range(1, n + 2, 2):"], f"tf.cast({own}, tf.float64)"),
            ([f"{own} = 0", f"while {own} < n and {self.test(extra, 0)}:", f"    {own} += 1"], "a"),
        ]
        head, item = self.random.choice(heads)
        lines = head + indented(self.block(depth - 1, [*extra, item], ["break", "continue"], may_return))
        return [*lines, "else:", *self.branch(depth, extra, jumps, may_return)] if pick > 0.95 else lines


class InPython:
    """Writes a function of plain integers, with every kind of jump and block, that logs what it does."""

    def __init__(self, seed):
        self.random, self.count = random.Random(seed), 0

    def source(self):
        return "\n".join(["def program(a, b, log):", *indented([*self.block(4, []), "log.append((a, b))"])])

    def value(self):
        forms = [
            "a + 1",
            "b - a",
            "a * 3 % 7",
            "c",
            "a or b",
            "b and 5",
            "(c := a % 4)",
            "12 // (a % 5)",
            "a if b else c",
        ]
        return self.random.choice(
            [*forms, "0 < a <= b < 9", "not a", "(lambda: a + b)()", "sum(a + i for i in (1, 2))"]
        )

    def block(self, depth, jumps):
        lines = [line for _ in range(self.random.randint(1, 3)) for line in self.statement(depth, jumps)]
        exits = [*jumps, *jumps, f"return {self.value()}", "raise KeyError(a)"]
        return [*lines, self.random.choice(exits)] if depth < 4 and self.random.random() < 0.25 else lines

    def statement(self, depth, jumps):
        self.count += 1

        def clause(head, jumps=jumps):
            return [head, *indented(self.block(depth - 1, jumps))]

        def optional(head):
            return clause(head) if self.random.random() < 0.4 else []

        match self.random.randrange(11 if depth else 4):
            case 0 | 1:
                return [f"{self.random.choice('abc')} = {self.value()}"]
            case 2 | 3:
                return [f"log.append(({self.count}, {self.value()}))"]
            case 4 | 5:
                return clause(f"if ({self.value()}) % 2:") + optional("elif b > a:") + optional("else:")
            case 6:
                return clause("for c in range(a % 4):", ["break", "continue"]) + optional("else:")
            case 7:
                return clause(
                    f"while log.append({self.count}) or len(log) % 4 and len(log) < 99:", ["break", "continue"]
                ) + optional("else:")
            case 8:
                finish = ["finally:", f"    log.append({self.count})"] if self.random.random() < 0.4 else []
                return clause("try:") + clause("except (KeyError, ArithmeticError):") + optional("else:") + finish
            case 9:
                return clause("with contextlib.suppress(KeyError):")
        return ["match a % 3:", *indented(clause("case 0:") + clause("case c if b:"))]


def indented(lines):
    return [f"    {line}" for line in lines]


def defined(source, name):
    """The function, with its source where a notebook keeps a cell's."""
    linecache.cache[name] = (len(source), None, (source + "\n").splitlines(keepends=True), name)
    namespace = {"tf": tf, "Box": types.SimpleNamespace, "contextlib": contextlib}
    exec(compile(source, name, "exec"), namespace)
    return namespace["program"]


def check_on_tensors(seed, compiled=False):
    source = OnTensors(seed).source()
    program, generator = defined(source, f"<tensors {seed}>"), np.random.default_rng(seed)

    def with_gradients(function):
        def call(a, b, n, xs):
            with tf.GradientTape() as tape:
                tape.watch([a, b, xs])
                y = function(a, b, n, xs)
            return [y, *tape.gradient(y, [a, b, xs], unconnected_gradients="zero")]

        return call

    converted = tf.function(with_gradients(program)) if seed % 2 else with_gradients(tf.function(program))
    with warnings.catch_warnings(), contextlib.nullcontext() if compiled else using(device=Device()):
        warnings.simplefilter("error")
        for count in (2, 0, 3):
            a, b, *xs = generator.uniform(-1, 1, 5)
            inputs = tf.constant(a), tf.constant(b), tf.constant(count), tf.constant(np.array(xs))
            for found, expected in zip(converted(*inputs), with_gradients(program)(*inputs), strict=True):
                found, expected = tf.convert_to_tensor(found), tf.convert_to_tensor(expected)
                np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-11, err_msg=source)


def check_in_python(seed):
    source = InPython(seed).source()
    program = defined(source, f"<python {seed}>")

    def outcome(function, *arguments):
        log = []
        try:
            return function(*arguments, log), log
        except (KeyError, ArithmeticError, NameError) as error:
            return NameError if isinstance(error, NameError) else repr(error), log

    converted = tf.autograph.to_graph(program)
    for arguments in (0, 1), (1, 0), (2, 5), (3, 2), (7, 8):
        assert outcome(converted, *arguments) == outcome(program, *arguments), source


if __name__ == "__main__":
    for seed in range(int(sys.argv[1]), int(sys.argv[2])):
        try:
            check_in_python(seed)
            check_on_tensors(seed, compiled="compiled" in sys.argv)
        except Exception as error:
            print(f"seed {seed}: {type(error).__name__}: {error}"[:600], flush=True)

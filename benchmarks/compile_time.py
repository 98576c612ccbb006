"""How compile time grows with depth: `python -m benchmarks.compile_time [FAMILY...]`.

Each figure is the processor time of a first call, with an empty kernel cache. At ten times the depth it may be at
most twelve times as long.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

from levada import tf

MOST_GROWTH = 12
REPEATS = 3


def views(depth: int) -> Any:
    @tf.function
    def chain(x: Any) -> Any:
        for _ in range(depth):
            x = tf.pad(tf.reshape(tf.transpose(x), (6, 10))[1:], [[0, 1], [0, 0]])
        return x

    return chain(tf.ones((6, 10)))


def residual_blocks(depth: int) -> Any:
    """A compiled call under a tape."""
    weights = [tf.Variable(tf.eye(16)) for _ in range(depth)]

    @tf.function
    def network(x: Any) -> Any:
        for weight in weights:
            mean, variance = tf.nn.moments(x, [0])
            x += tf.nn.relu((x - mean) * tf.math.rsqrt(variance + 1e-3)) @ weight
        return tf.reduce_sum(x)

    with tf.GradientTape() as tape:
        loss = network(tf.ones((8, 16)))
    return tape.gradient(loss, weights)


def loops(depth: int) -> Any:
    """The gradient of one loop after another."""

    @tf.function
    def gradient(x: Any) -> Any:
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = x
            for _ in range(depth):
                y = tf.scan(lambda h, row: tf.tanh(h + row), y, y[0])
        return tape.gradient(y, x)

    return gradient(tf.ones((5, 16)))


def loop_steps(depth: int) -> Any:
    """The gradient of one loop that fills a TensorArray."""

    @tf.function
    def gradient(x: Any) -> Any:
        def step(i: Any, h: Any, array: Any) -> Any:
            return i + 1, tf.tanh(h + x[i]), array.write(i, h)

        with tf.GradientTape() as tape:
            tape.watch(x)
            start = (0, x[0], tf.TensorArray("float32", depth))
            y = tf.while_loop(lambda i, *_: i < depth, step, start)[2].stack()
        return tape.gradient(y, x)

    return gradient(tf.ones((depth, 32, 64)))


FAMILIES: dict[str, tuple[Callable[[int], Any], int]] = {
    "views": (views, 200),
    "residual_blocks": (residual_blocks, 50),
    "loops": (loops, 50),
    "loop_steps": (loop_steps, 400),
}


def report(family: str, depth: int) -> None:
    """A shallow call comes first, so that importing and starting LLVM do not flatter the ratio."""
    function = FAMILIES[family][0]
    function(2)
    start = time.process_time()
    function(depth)
    print(time.process_time() - start)


def seconds(family: str, depth: int) -> float:
    code = f"from benchmarks.compile_time import report; report({family!r}, {depth})"
    with tempfile.TemporaryDirectory() as cache:
        settings = os.environ | {"LEVADA_CACHE_DIR": cache, "LEVADA_NUM_THREADS": "1"}
        return float(subprocess.check_output([sys.executable, "-c", code], env=settings))


def main() -> None:
    ratios = []
    print("| Family | Depth | Seconds | At ten times the depth | Ratio |\n|---|---|---|---|---|")
    for family in sys.argv[1:] or FAMILIES:
        depth = FAMILIES[family][1]
        shallow, deep = (min(seconds(family, n) for _ in range(REPEATS)) for n in (depth, 10 * depth))
        ratios.append(deep / shallow)
        print(f"| {family} | {depth} | {shallow:.2f} | {deep:.2f} | {ratios[-1]:.1f} |", flush=True)
    sys.exit(max(ratios) > MOST_GROWTH)


if __name__ == "__main__":
    main()

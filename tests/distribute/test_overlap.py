"""Where a compiled step starts and finishes its sums."""

import re

from levada import ops
from levada.core.tape import Tape
from levada.core.variable import Variable
from levada.distribute.collectives import sum_over_ranks
from levada.distribute.world import World
from tests.support import normal, plan_of


class Twins(World):
    """Two ranks that have the same values."""

    size = 2

    def start_sum(self, array):
        return lambda: array * 2


def test_a_bucket_sets_out_before_the_earlier_layers_gradients_are_computed():
    weights = [Variable(w / 16) for w in normal(*[(256, 256)] * 3)]

    def gradients(x):
        with Tape() as tape:
            for w in weights:
                x = ops.tanh(x @ w)
        return sum_over_ranks(Twins(), tape.gradients([(x, x)], weights))

    names = [task.nodes[0].primitive.name for task in plan_of(gradients, *normal((8, 256))).tasks()]
    order = "".join({"matmul": "m", "start_sum": "S", "finish_sum": "F"}.get(name, "") for name in names)
    assert re.fullmatch("m+Sm+Sm+SFFF", order)

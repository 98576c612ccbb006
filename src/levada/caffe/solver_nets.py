"""The nets that a solver's file names or holds."""

from collections.abc import Mapping
from typing import Any

from levada.caffe.net import Net
from levada.core.errors import Location
from levada.formats.caffe import prototxt
from levada.formats.caffe.errors import DefinitionError
from levada.formats.caffe.strings import as_path
from levada.formats.caffe.upgrading import current


def sources(param: Any) -> list[Any]:
    """The path or the NetParameter of the training net, and then of each test net."""
    fields = [name for name in ("net", "net_param", "train_net", "train_net_param") if param.HasField(name)]
    if len(fields) != 1:
        raise DefinitionError("The solver must have exactly one of net, net_param, train_net and train_net_param.")
    source, tests = getattr(param, fields[0]), [*param.test_net_param, *param.test_net]
    if not fields[0].startswith("train"):
        tests += [source] * (len(param.test_iter) - len(tests))
    if len(tests) != len(param.test_iter) or len(param.test_state) not in (0, len(tests)):
        raise DefinitionError(
            f"The solver has {len(tests)} test nets, {len(param.test_iter)} of test_iter and "
            f"{len(param.test_state)} of test_state.",
            remedy="Give each test net one test_iter, and either each or none a test_state.",
        )
    if tests and param.test_interval < 1:
        raise DefinitionError("The solver has test nets, so its test_interval must be at least 1.")
    return [source, *tests]


def build(source: Any, places: Mapping[str, Location], phase: int, state: Any) -> Net:
    """The solver's `state` overrides the net's own, which overrides `phase`."""
    definition, places = (
        prototxt.read_net(as_path(source)) if isinstance(source, str) else (current(source), places)
    )
    if not definition.state.HasField("phase"):
        definition.state.phase = phase
    definition.state.MergeFromString(state.SerializeToString())
    return Net._of(definition, places)

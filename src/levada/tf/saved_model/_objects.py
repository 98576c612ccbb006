"""The objects of a SavedModel of TensorFlow 2, or of one that Levada laid out in the same way."""

import functools
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from levada.core.dispatch import eagerly
from levada.core.rewriting import replay
from levada.core.tensor import Tensor
from levada.core.variable import Variable
from levada.data import TensorSpec
from levada.formats import bundle, graphs, guard, object_graph, tensors
from levada.formats.errors import DataLossError, UnimplementedError
from levada.tf import _variables
from levada.tf.compat.v1._exporting import vocabulary
from levada.tf.compat.v1._functions import Library
from levada.tf.compat.v1._translating import claimed
from levada.tf.saved_model import _folders, _structures
from levada.tf.saved_model._restored import (
    Body,
    ConcreteFunction,
    Restored,
    RestoredCallable,
    RestoredFunction,
    Signature,
    specs_of,
)

OWN_GRAPH = "LevadaGraph"
"""The one node in a function that Levada wrote. Its attribute `graph` is in the format of `formats.graphs`."""

LISTS = "trackable_list_wrapper", "trackable_tuple_wrapper"
DICTS = "trackable_dict_wrapper", "signature_map"


class Objects:
    """Each object is made when it is first asked for, so that a signature reads only the variables that it uses."""

    def __init__(self, folder: str, meta: Any) -> None:
        self._folder, self._meta = folder, meta
        self._nodes = meta.object_graph_def.nodes
        self._library = Library(meta.graph_def)
        self._made: dict[int, Any] = {}
        self._making: set[int] = set()

    @contextmanager
    def _reading(self) -> Iterator[None]:
        with guard.blaming(self._folder), eagerly():
            yield

    def _children(self, number: int) -> dict[str, int]:
        return {edge.local_name: edge.node_id for edge in self._nodes[number].children}

    def signatures(self) -> dict[str, Signature]:
        with self._reading():
            holder = self._children(0).get("signatures")
            return {} if holder is None else {key: self._get(x, key) for key, x in self._children(holder).items()}

    def whole(self, start: int = 0) -> Any:
        """An object with all that it holds: by default, the one that was saved."""
        with self._reading():
            reached, seen = [start], {start}
            for number in reached:
                holder = self._get(number)
                if not isinstance(holder, Restored | list | dict):
                    continue
                parts = {key: self._get(child, key) for key, child in self._children(number).items()}
                reached += dict.fromkeys(x for x in self._children(number).values() if x not in seen)
                seen.update(self._children(number).values())
                if isinstance(holder, list):
                    listed = {int(key): part for key, part in parts.items() if key.isdecimal()}
                    length = max(listed, default=-1) + 1
                    guard.claim(8 * length, f"a list of {length:,} items")
                    holder += map(listed.get, range(length))
                else:
                    (holder if isinstance(holder, dict) else vars(holder)).update(parts)
            return self._get(start)

    def _get(self, number: int, name: str = "") -> Any:
        if number not in self._made:
            if number in self._making:
                raise ValueError(f"its object {number} is made out of itself")
            self._making.add(number)
            try:
                self._made[number] = self._make(number, name)
            finally:
                self._making.remove(number)
            if self._nodes[number].HasField("resource"):  # Its initializer uses it, so it must exist by then.
                self._initialize(number)
        return self._made[number]

    def _make(self, number: int, name: str) -> Any:
        kind = self._nodes[number].WhichOneof("kind")
        saved = getattr(self._nodes[number], kind or "user_object")
        match kind:
            case "variable":
                return self._variable(number, saved)
            case "constant":
                return Tensor.of(claimed(self._constants[saved.operation]))
            case "asset":
                file = self._meta.asset_file_def[saved.asset_file_def_index].filename
                return _folders.Asset(_folders.asset_path(self._folder, file))
            case "resource":
                return self._call_part(number, "_create_resource")[0]
            case "function":
                parameters = _structures.decode_parameters(saved.function_spec)
                return RestoredFunction(
                    name, parameters, [self._concrete(name, x) for x in saved.concrete_functions]
                )
            case "bare_concrete_function":
                return self._signature(name, saved)
        if number and saved.identifier in LISTS + DICTS:
            return [] if saved.identifier in LISTS else {}
        return RestoredCallable() if "__call__" in self._children(number) else Restored()

    @functools.cached_property
    def _constants(self) -> dict[str, Any]:
        return {node.name: node for node in self._meta.graph_def.node if node.op == "Const"}

    @functools.cached_property
    def _checkpoint(self) -> bundle.Bundle:
        return bundle.Bundle(os.path.join(self._folder, _folders.CHECKPOINT))

    @functools.cached_property
    def _saved(self) -> Any:
        """The checkpoint numbers its objects as the SavedModel does."""
        return object_graph.SCHEMA.ObjectGraph.FromString(
            self._checkpoint.read(object_graph.GRAPH_KEY).item()
        ).nodes

    def _keys(self, number: int) -> list[str]:
        return [x.checkpoint_key for x in self._saved[number].attributes] if number < len(self._saved) else []

    def _variable(self, number: int, saved: Any) -> Variable:
        keys = [key for key in self._keys(number) if key.endswith("VARIABLE_VALUE")]
        value = Tensor.of(self._checkpoint.read(keys[0])) if keys else None
        spec = TensorSpec(tensors.sizes_of(saved.shape), tensors.dtype_of(saved.dtype))
        if value is None or not spec.is_compatible_with(value):
            raise DataLossError(f"The checkpoint of {self._folder} lacks the variable '{saved.name}', {spec.type}.")
        variable = _variables.Variable(value, saved.trainable, shape=spec.shape)
        variable.name = f"{saved.name}:0"
        return variable

    def _call_part(self, number: int, name: str) -> list[Any]:
        function = self._nodes[self._children(number)[name]].function.concrete_functions[0]
        return list(self._body(function)[0]())

    def _initialize(self, number: int) -> None:
        """A table that can change has its contents in the checkpoint."""
        self._call_part(number, "_initialize")
        if (table := self._made[number]).is_mutable:
            stem = self._keys(number)[0].removesuffix("-keys").removesuffix("-values")
            table.fill(*(Tensor.of(self._checkpoint.read(f"{stem}-{part}")) for part in ("keys", "values")))

    def _structures(self, function: str) -> tuple[Any, Any]:
        saved = self._meta.object_graph_def.concrete_functions[function]
        return _structures.decode(saved.canonicalized_input_signature), _structures.decode(saved.output_signature)

    def _concrete(self, name: str, function: str) -> ConcreteFunction:
        return ConcreteFunction(name, *self._structures(function), functools.partial(self._body, function))

    def _signature(self, name: str, saved: Any) -> ConcreteFunction:
        inputs, outputs = self._structures(saved.concrete_function_name)
        specs = specs_of(inputs)
        if len(specs) != len(saved.argument_keywords):
            return self._concrete(name, saved.concrete_function_name)
        for spec, keyword in zip(specs, saved.argument_keywords, strict=True):
            spec.name = keyword
        return Signature(name, inputs, outputs, functools.partial(self._body, saved.concrete_function_name))

    def _body(self, name: str) -> Body:
        with self._reading():
            bound = map(self._get, self._meta.object_graph_def.concrete_functions[name].bound_inputs)
            captured = [getattr(x, "asset_path", x) for x in bound]
            variables = [x for x in captured if isinstance(x, Variable)]
            nodes = self._library.definitions[name].node_def
            if len(nodes) == 1 and nodes[0].op == OWN_GRAPH:
                graph = graphs.parse(nodes[0].attr["graph"].s, variables, vocabulary())
                return lambda *inputs: replay(graph, inputs), variables
            if any(isinstance(x, Restored) for x in captured):
                raise UnimplementedError(f"The function '{name}' uses a kind of object that Levada lacks.")
            self._library.check(name)
            function = self._library.function(name)
            return lambda *inputs: function([*inputs, *captured]), variables

"""A model that is in memory, whichever front end made it."""

import os
import sys
from collections.abc import Mapping
from typing import Any

from levada.core.dispatch import outside_graphs
from levada.deploy.adapting import OptionError, Shapes, from_function, with_outputs
from levada.deploy.model import Model
from levada.interop.loading.files import load
from levada.interop.loading.options import Labels, finished, names, refuse


def _is(thing: Any, module: str, name: str) -> bool:
    """An object cannot be of a front end that nobody has imported."""
    return module in sys.modules and isinstance(thing, getattr(sys.modules[module], name))


@outside_graphs()
def as_model(
    thing: Any,
    inputs: Any = None,
    *,
    outputs: Any = None,
    labels: Labels = None,
    shapes: Shapes | None = None,
    feeds: Mapping[str, Any] | None = None,
    training: bool = False,
    **options: Any,
) -> Model:
    """From a path, a `Model`, a Keras model, a `caffe.Net`, a Gluon block, a session or a function.

    `inputs` are example arrays or TensorSpecs. For a session, they and `outputs` are tensors or their names.
    The result shares the object's weights. The further `options` are those of `load`.
    """
    if isinstance(thing, str | os.PathLike):
        options |= {"labels": labels, "shapes": shapes, "feeds": feeds, "training": training}
        return load(thing, inputs=inputs, outputs=outputs, **options)
    what = f"a {type(thing).__name__} in memory"
    refuse(what, **options)
    if _is(thing, "levada.tf.compat.v1._session", "Session"):
        from levada.tf.compat.v1 import _deploying as graphs

        refuse(what, training=training)
        return finished(graphs.model_of(thing, inputs, outputs), labels, shapes, feeds)
    outputs = names(outputs, "outputs")
    if _is(thing, "levada.keras.engine.layer", "Layer"):
        from levada.keras import deploying as keras

        model = keras.model_of(thing, inputs, outputs, training)
    elif _is(thing, "levada.caffe.net", "Net"):
        from levada.caffe import deploying as caffe

        refuse(what, inputs=inputs)
        model = caffe.model_of(thing, outputs, training)
    elif _is(thing, "levada.mx.gluon.block", "Block"):
        from levada.mx import deploying as gluon

        model = gluon.model_of(thing, inputs, outputs, training)
    else:
        if isinstance(thing, Model):
            refuse(what, inputs=inputs, training=training and thing.inference is None)
        else:
            refuse(what, training=training)
        model = thing if isinstance(thing, Model) else _of_function(thing, inputs)
        model = with_outputs(model, outputs) if outputs else model
    return finished(model, labels, shapes, feeds)


def _of_function(function: Any, inputs: Any) -> Model:
    if not callable(function):
        raise OptionError(
            f"A {type(function).__name__} is not a model.",
            remedy="Give a path, a Keras model, a caffe.Net, a Gluon block, a session or a function.",
        )
    name = getattr(function, "__name__", type(function).__name__).strip("<>")
    if inputs is None and hasattr(function, "structured_input_signature"):
        args, kwargs = function.structured_input_signature
        if kwargs:
            return from_function(lambda given, args=args: function(**given), [kwargs], name)
        inputs = args
    if inputs is None and (inputs := getattr(function, "input_signature", None)) is None:
        raise OptionError(f"{name} does not know its inputs.", remedy="Give examples or TensorSpecs as `inputs`.")
    return from_function(function, inputs, name)

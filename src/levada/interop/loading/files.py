"""Opening a model's file, by the front end whose format it has. Only that one is imported."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from levada.core.dispatch import outside_graphs
from levada.core.errors import LevadaError
from levada.deploy.adapting import Shapes, with_outputs
from levada.deploy.model import Model
from levada.formats import guard
from levada.formats.errors import DataLossError
from levada.interop.loading.kinds import PAIRS, Kind, kind_of, paired
from levada.interop.loading.options import File, Labels, Names, finished, names, refuse


@outside_graphs()
def load(
    path: File,
    *,
    weights: File | None = None,
    inputs: Names = None,
    outputs: Names = None,
    signature: str | None = None,
    labels: Labels = None,
    shapes: Shapes | None = None,
    feeds: Mapping[str, Any] | None = None,
    custom_objects: Mapping[str, Any] | None = None,
    training: bool = False,
    needs_weights: bool = True,
) -> Model:
    """Open a model of any format. docs/models.md says what each option means for each of them.

    Unless it `needs_weights`, a Caffe net whose weights are not found has those of its fillers.
    """
    path, other = Path(path), None if weights is None else Path(weights)
    inputs, outputs = names(inputs, "inputs"), names(outputs, "outputs")
    kind = kind_of(path)
    what = f"{path}, which is {kind}"
    if kind is not Kind.SAVED_MODEL:
        refuse(what, signature=signature)
    if kind is not Kind.KERAS:
        refuse(what, custom_objects=custom_objects)
    if kind in PAIRS or kind in PAIRS.values():
        refuse(what, inputs=inputs if kind in (Kind.CAFFE, Kind.CAFFE_WEIGHTS) else None)
        is_gluon = kind in (Kind.GLUON, Kind.GLUON_WEIGHTS)
        path, other = paired(path, kind, other, is_gluon or (needs_weights and not training))
    elif kind is Kind.SAVED_MODEL and not path.is_dir():
        path = path.parent
    with guard.loading(path, other):
        match kind:
            case Kind.KERAS:
                refuse(what, inputs=inputs)
                model = _keras(path, other, outputs, custom_objects, training)
            case Kind.CAFFE | Kind.CAFFE_WEIGHTS:
                from levada.caffe import deploying as caffe

                model, shapes = caffe.open_model(path, other, outputs, shapes or {}, training), None
            case Kind.GLUON | Kind.GLUON_WEIGHTS:
                from levada.mx import deploying as gluon

                assert other is not None
                model, shapes = gluon.open_model(path, other, inputs, outputs, shapes or {}, training), None
            case Kind.GRAPH:
                from levada.tf.compat.v1 import _deploying as graphs

                refuse(what, weights=weights, training=training)
                model = graphs.open_model(path, inputs, outputs)
            case Kind.SAVED_MODEL | Kind.ONNX:
                refuse(what, weights=weights, inputs=inputs, training=training and kind is Kind.SAVED_MODEL)
                model = _onnx(path, training) if kind is Kind.ONNX else _saved_model(path, signature)
                model = with_outputs(model, outputs) if outputs else model
    if kind in (Kind.GLUON, Kind.GLUON_WEIGHTS, Kind.GRAPH, Kind.SAVED_MODEL):
        model = replace(model, function=guard.tracing(path.absolute())(model.function))
    return finished(model, labels, shapes, feeds)


def _keras(path: Path, weights: Path | None, outputs: list[str], custom_objects: Any, training: bool) -> Model:
    from levada.keras import deploying, saving

    try:
        model = saving.load_model(path, custom_objects, compile=training)
        if weights is not None:
            model.load_weights(weights)
    except LevadaError:
        raise
    except (LookupError, TypeError, ValueError) as error:  # Keras's own functions raise Python's errors.
        raise DataLossError(str(error)) from error
    return deploying.model_of(model, None, outputs, training)


def _onnx(path: Path, training: bool) -> Model:
    from levada.deploy.onnx import reading

    model = reading.load(path)
    return model.in_mode(training=True) if training else model


def _saved_model(folder: Path, signature: str | None) -> Model:
    from levada.tf import saved_model

    return saved_model.open_model(folder, signature=signature)

"""What an exported estimator takes and gives."""

import os
import shutil
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from levada.formats import atomic
from levada.tf.compat import v1 as tf
from levada.tf.compat.v1._exporting import say_how_to_deploy
from levada.tf.compat.v1.saved_model import build_signature_def, build_tensor_info
from levada.tf.compat.v1.saved_model.signature_def_utils import check_signatures

Receiving = Callable[[], "ServingInputReceiver"]


def _named(tensors: Any, default: str) -> dict[str, Any]:
    return tensors if isinstance(tensors, dict) else {default: tensors}


class ServingInputReceiver:
    def __init__(self, features: Any, receiver_tensors: Any) -> None:
        self.features, self.receiver_tensors = _named(features, "feature"), _named(receiver_tensors, "input")


class TensorServingInputReceiver(ServingInputReceiver):
    def __init__(self, features: Any, receiver_tensors: Any) -> None:
        super().__init__(features, receiver_tensors)
        self.features = features


def build_raw_serving_input_receiver_fn(features: Mapping[str, Any], default_batch_size: Any = None) -> Receiving:
    def receiver() -> ServingInputReceiver:
        fed = {
            key: tf.placeholder(x.dtype, [default_batch_size, *x.shape[1:]], x.op.name)
            for key, x in features.items()
        }
        return ServingInputReceiver(fed, dict(fed))

    return receiver


def build_parsing_serving_input_receiver_fn(feature_spec: Any, default_batch_size: Any = None) -> Receiving:
    def receiver() -> ServingInputReceiver:
        records = tf.placeholder(tf.string, [default_batch_size], "input_example_tensor")
        return ServingInputReceiver(tf.parse_example(records, feature_spec), {"examples": records})

    return receiver


class PredictOutput:
    method = "predict"

    def __init__(self, outputs: Any) -> None:
        self.outputs = _named(outputs, "output")


class ClassificationOutput(PredictOutput):
    method = "classify"

    def __init__(self, scores: Any = None, classes: Any = None) -> None:
        super().__init__({key: x for key, x in {"scores": scores, "classes": classes}.items() if x is not None})


class RegressionOutput(PredictOutput):
    method = "regress"

    def __init__(self, value: Any) -> None:
        super().__init__({"outputs": value})


def _signature(inputs: dict[str, Any], output: PredictOutput) -> Any:
    if output.method != "predict" and len(inputs) == 1:
        inputs = {"inputs": next(iter(inputs.values()))}
    taken, given = ({key: build_tensor_info(x) for key, x in part.items()} for part in (inputs, output.outputs))
    return build_signature_def(taken, given, f"tensorflow/serving/{output.method}")


def _outputs(receiver: ServingInputReceiver, spec: Any) -> dict[str, PredictOutput]:
    """Classifying and regressing take serialized examples. For other inputs, a ready-made estimator predicts."""
    outputs = dict(spec.export_outputs or {"serving_default": PredictOutput(spec.predictions)})
    if "predict" in outputs and [x.dtype for x in receiver.receiver_tensors.values()] != [tf.string]:
        outputs = {name: x for name, x in outputs.items() if x.method == "predict"} or outputs
        outputs.setdefault("serving_default", spec.export_outputs["predict"])
    if len(outputs) > 1 and "serving_default" not in outputs:
        raise ValueError(f"One of the export_outputs, {list(outputs)}, must be named 'serving_default'.")
    return {"serving_default": next(iter(outputs.values()))} | outputs


def write_saved_model(
    base: Any, receiver: ServingInputReceiver, spec: Any, prefix: str, assets: Mapping[str, Any], as_text: bool
) -> bytes:
    """Into a folder under `base` that is named for the time, and that appears only once it is whole."""
    outputs = _outputs(receiver, spec)
    signatures = {name: _signature(receiver.receiver_tensors, output) for name, output in outputs.items()}
    check_signatures(tf.get_default_graph(), signatures)
    folder = Path(os.fsdecode(base))
    folder.mkdir(parents=True, exist_ok=True)
    version = max([int(time.time()), *(int(x.name) + 1 for x in folder.iterdir() if x.name.isdecimal())])
    with tf.Session() as session, atomic.replacing_folder(folder / str(version)) as draft:
        (getattr(spec.scaffold, "saver", None) or tf.train.Saver()).restore(session, prefix)
        builder = tf.saved_model.Builder(draft)
        builder.add_meta_graph_and_variables(session, ["serve"], signatures)
        builder.write(as_text)
        for name, source in assets.items():
            (target := Path(draft, "assets.extra", name)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
    say_how_to_deploy(folder / str(version))
    return os.fsencode(folder / str(version))

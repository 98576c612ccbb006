"""Rewrites a layer's config, in place, from Keras 1's form into Keras 2's. Constructors translate its keywords."""

from typing import Any

_RENAMED = {
    "AtrousConvolution1D": "Conv1D",
    "AtrousConvolution2D": "Conv2D",
    "Deconvolution2D": "Conv2DTranspose",
}
_MERGES = {"ave": "Average", "max": "Maximum", "mul": "Multiply", "sum": "Add"}
_CONSTRAINTS = {"m": "max_value"}


def upgrade(entry: dict[str, Any]) -> None:
    settings = entry["config"]
    entry["class_name"] = _RENAMED.get(entry["class_name"], entry["class_name"])
    if entry["class_name"] == "Merge":
        _upgrade_merge(entry)
    if "input_dtype" in settings:
        settings["dtype"] = settings.pop("input_dtype")
        if entry["class_name"] == "Embedding":  # There it is the type of the indexes alone.
            del settings["dtype"]
    for name, value in settings.items():
        if isinstance(value, dict) and "name" in value and "class_name" not in value:
            if name.endswith("_regularizer") and value.keys() == {"name", "l1", "l2"}:
                settings[name] = {"class_name": "L1L2", "config": {"l1": value["l1"], "l2": value["l2"]}}
            elif name.endswith("_constraint"):
                options = {_CONSTRAINTS.get(key, key): x for key, x in value.items() if key != "name"}
                settings[name] = {"class_name": value["name"], "config": options}


def _upgrade_merge(entry: dict[str, Any]) -> None:
    old = entry["config"]
    settings = {"name": old["name"], "trainable": True}
    if "layers" in old or old.get("mode_type", "raw") != "raw" or old["mode"] not in (*_MERGES, "concat", "dot"):
        raise NotImplementedError(
            f"Levada cannot load the Merge layer '{old['name']}'. It reads those of a functional model whose mode "
            "is sum, mul, ave, max, concat or dot."
        )
    if old["mode"] == "concat":
        entry.update(class_name="Concatenate", config=settings | {"axis": old["concat_axis"]})
    elif old["mode"] == "dot":
        entry.update(class_name="Dot", config=settings | {"axes": old["dot_axes"]})
    else:
        entry.update(class_name=_MERGES[old["mode"]], config=settings)

"""What the reader knows of ONNX by itself agrees with the onnx package. Run this module to record the forms."""

import json
import subprocess
import sys

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from levada.deploy.onnx.reading import files, forms, load, registry
from levada.formats import onnx_messages
from levada.formats.errors import DataLossError

OPSETS = range(1, min(registry.NEWEST_OPSET, onnx.defs.onnx_opset_version()) + 1)


def standard_form(op, opset):
    schema = forms.schema_of(op, "", opset)
    return schema and forms.Form.of(schema)


def test_the_recorded_forms_are_the_standard_s():
    for op in registry._CONVERTERS:
        assert [forms.recorded_form(op, n) for n in OPSETS] == [standard_form(op, n) for n in OPSETS], op


def test_the_codes_are_the_standard_s():
    for names, enum in (
        (onnx_messages.ELEMENT_TYPES, onnx.TensorProto.DataType),
        (onnx_messages.ATTRIBUTE_TYPES, onnx.AttributeProto.AttributeType),
    ):
        assert all(names[code] == name for name, code in enum.items() if code < len(names))


@pytest.mark.parametrize("code", [code for code, dtype in files.DTYPES.items() if dtype.kind != "S"])
def test_a_tensor_is_read_from_its_typed_field_and_from_raw_data(code):
    dtype = files.DTYPES[code]
    values = (np.array([[0, 1, -2], [3, 100, -7]]) * (1 + 2j if dtype.is_complex else 1)).astype(dtype.numpy)
    for tensor in helper.make_tensor("x", code, values.shape, values.ravel()), numpy_helper.from_array(values):
        array = files.tensor_of(onnx_messages.messages.Tensor.FromString(tensor.SerializeToString()), None).array
        assert (array.dtype, array.shape, array.tobytes()) == (values.dtype, values.shape, values.tobytes())


@pytest.fixture
def saved(tmp_path):
    """A sum of large and small initializers, of which one large one is not raw."""
    parts = [np.random.default_rng(n).random(size, np.float32) for n, size in enumerate([1, 5000, 5000, 1, 5000])]
    tensors = [numpy_helper.from_array(part, f"w{n}") for n, part in enumerate(parts)]
    tensors[2] = helper.make_tensor("w2", onnx.TensorProto.FLOAT, [5000], parts[2])
    x, y = (helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [5000]) for name in "xy")
    node = helper.make_node("Sum", ["x", *(tensor.name for tensor in tensors)], ["y"])
    onnx.save(helper.make_model(helper.make_graph([node], "sum", [x], [y], tensors)), tmp_path / "sum.onnx")
    return tmp_path / "sum.onnx", parts


def test_large_initializers_keep_their_places_among_the_others(saved):
    path, parts = saved
    assert [x.numpy().tobytes() for x in load(path).variables] == [part.tobytes() for part in parts]


def test_a_file_that_is_cut_within_a_large_initializer_is_refused(saved):
    path, _ = saved
    path.write_bytes(path.read_bytes()[:-3000])
    with pytest.raises(DataLossError, match="cut short"):
        load(path)


def test_a_model_of_usual_ops_loads_without_the_package(saved):
    program = "import sys, levada; sys.modules['onnx'] = None; print(len(levada.load(sys.argv[1]).variables))"
    assert subprocess.check_output([sys.executable, "-c", program, saved[0]], text=True).strip() == "5"


if __name__ == "__main__":
    lines = []
    for op in sorted(registry._CONVERTERS):
        found = {0: None} | {opset: standard_form(op, opset) for opset in OPSETS}
        changes = {opset: found[opset] for opset in OPSETS if found[opset] != found[opset - 1]}
        lines.append(f'"{op}":{json.dumps(changes, separators=(",", ":"))}')
    forms.RECORDED.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")

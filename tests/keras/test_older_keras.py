import gzip
import io
import json

import h5py
import numpy as np
import pytest

from levada import keras
from levada.keras import dialects
from tests.keras import older_cases
from tests.keras.older_cases import values

ANSWERS = json.loads(gzip.decompress(older_cases.ANSWERS.read_bytes()))


@pytest.mark.parametrize("case", older_cases.CASES, ids=lambda case: case.__name__)
def test_gives_the_answers_of_keras_2(case):
    with dialects.speaking(dialects.KERAS_2):
        results = case(keras)
    for result, answer in zip(results, ANSWERS[case.__name__], strict=True):
        assert result.shape == np.shape(answer)
        np.testing.assert_allclose(result, answer, atol=2e-5)


def test_the_third_argument_is_a_stride_in_later_keras():
    with dialects.speaking(dialects.TF_KERAS_2):
        layer = keras.layers.Conv2D(4, 3, 2)
    assert (layer.kernel_size, layer.strides) == ((3, 3), (2, 2))


def functional(version, shape, *layers):
    """Each layer is its class, its config, and the numbers of those that it follows."""
    layers = [("InputLayer", {"batch_input_shape": [None, *shape]}, []), *layers]
    entries = [
        {
            "class_name": kind,
            "name": f"n{at}",
            "config": config | {"name": f"n{at}"},
            "inbound_nodes": [[[f"n{source}", 0, 0] for source in sources]] if sources else [],
        }
        for at, (kind, config, sources) in enumerate(layers)
    ]
    config = {"layers": entries, "input_layers": [["n0", 0, 0]], "output_layers": [[f"n{len(layers) - 1}", 0, 0]]}
    return keras.models.model_from_json(
        json.dumps({"class_name": "Model", "config": config, "keras_version": version})
    )


def test_reads_the_merges_and_the_regularizers_of_keras_1():
    dense = {"output_dim": 2, "init": "one", "W_regularizer": {"name": "L1L2Regularizer", "l1": 0.5, "l2": 0.0}}
    model = functional(
        "1.2.2",
        [2],
        ("Dense", dense | {"W_constraint": {"name": "MaxNorm", "m": 3, "axis": 0}}, [0]),
        ("Merge", {"mode": "mul"}, [0, 1]),
        ("Merge", {"mode": "concat", "concat_axis": -1}, [0, 2]),
    )
    assert model(np.array([[1.0, 2.0]])).numpy().tolist() == [[1, 2, 3, 6]]
    assert (float(model.losses[0]), model.layers[1].kernel_constraint.max_value) == (2, 3)


def op_layer(op, sources, constants=None, **attributes):
    config = {"trainable": True, "node_def": {"op": op, "attr": attributes}, "constants": constants or {}}
    return "TensorFlowOpLayer", config, sources


def test_reads_the_op_layers_of_early_tf_keras():
    bounds = {"1": [0, 1, 0], "2": [0, 0, 0], "3": [1, 1, 1]}
    model = functional(
        "2.3.0-tf",
        [4, 3],
        op_layer(
            "StridedSlice", [0], bounds, begin_mask={"i": "1"}, end_mask={"i": "3"}, shrink_axis_mask={"i": "4"}
        ),
        op_layer("Sub", [1], {"0": 1.0}),
        op_layer("ConcatV2", [1, 2], {"2": -1}),
        op_layer("Reshape", [3], {"1": [-1, 2, 3]}),
        op_layer("Max", [4], {"1": 1}, keep_dims={"b": True}),
    )
    x = values(2, 4, 3)
    np.testing.assert_allclose(model(x), np.maximum(x[:, 1:, 0], 1 - x[:, 1:, 0])[:, None])
    with pytest.raises(NotImplementedError, match="Cholesky"):
        functional("2.3.0-tf", [3, 3], op_layer("Cholesky", [0]))


class Shifted(keras.layers.Layer):
    state_size = 2

    def build(self, shapes):
        assert shapes == [(None, 2), (None, 2)]

    def call(self, inputs, states, constants):
        total = states[0] + inputs * constants[0]
        return total, [total]


def test_a_cell_is_given_its_constants():
    inputs, x, c = [keras.Input((3, 2)), keras.Input((2,))], values(4, 3, 2), values(4, 2)
    both = keras.layers.Bidirectional(keras.layers.RNN(Shifted()), "ave")
    model = keras.Model(inputs, both(inputs[0], constants=inputs[1]))
    np.testing.assert_allclose(model.predict([x, c], verbose=0), x.sum(1) * c, atol=1e-6)


def test_a_model_goes_through_open_files():
    model, stream = keras.Sequential([keras.Input((3,)), keras.layers.Dense(2)]), io.BytesIO()
    model.save(stream)
    stream.seek(0)
    with h5py.File(io.BytesIO(), "w") as file:
        keras.models.load_model(stream).save(file)
        np.testing.assert_array_equal(keras.models.load_model(file)(values(2, 3)), model(values(2, 3)))


def test_enqueuers_give_batches_in_order_until_they_are_stopped():
    class Numbers(keras.utils.Sequence):
        def __len__(self):
            return 3

        def __getitem__(self, index):
            return index

    enqueuer = keras.utils.OrderedEnqueuer(Numbers())
    enqueuer.start(workers=2, max_queue_size=2)
    batches = enqueuer.get()
    assert [next(batches) for _ in range(5)] == [0, 1, 2, 0, 1]
    enqueuer.stop()
    assert not enqueuer.is_running() and not list(batches)
    enqueuer = keras.utils.GeneratorEnqueuer(iter("abc"))
    enqueuer.start()
    assert list(enqueuer.get()) == ["a", "b", "c"]

"""An argument means by position what it meant in TensorFlow 1.14, and has the same default."""

import json
import lzma

from levada.tf.compat import v1 as tf
from tests.tf1.signatures import OTHER, RECORD, REQUIRED, find, parameters

ORIGINALS = json.loads(lzma.decompress(RECORD.read_bytes()))

# Programs get these from TensorFlow, or give the arguments in question by keyword. Any other use is an error.
OTHER_ORDERS = """
    DType OpError Operation QueueBase ReaderBase VariableScope data.Iterator distribute.ReductionToOneDevice
    distribute.ReplicaContext distribute.Strategy distribute.experimental.MultiWorkerMirroredStrategy
    distributions.Distribution errors. function make_template strided_slice RaggedTensor.from_tensor encode_jpeg
    TFRecordOptions LinearOperatorLowerTriangular ragged.constant unicode_decode unicode_transcode eager.Variable
    export_saved_model Checkpoint. string_split defun TrainingHelper.
""".split()
# Only the names of their arguments differ.
OTHER_NAMES = """
    as_dtype is_compatible_with set_verbosity set_virtual_device_configuration list_variables load_checkpoint
    load_variable assertDictEqual .build
""".split()
# For these None, or a number for each axis, stands for TensorFlow's default; or they change no result.
SPELLED_OTHERWISE = """
    data_format dilations strides dilation_rate padding out_type default_value block_length axis dim seed delimiter
    reshuffle_each_iteration trainable control_inputs use_locking optimize validate_indices use_cudnn_on_gpu
    prefetch_buffer_size num_parallel_reads name
""".split()


def pairs():
    for path, original in ORIGINALS.items():
        try:
            yield path, original, parameters(find(tf, path))
        except ValueError:  # A built-in has no signature.
            continue


def by_position(found):
    names = [name for name, _, is_positional in found if is_positional]
    return names[: names.index("*")] if "*" in names else names


def test_arguments_have_their_places():
    faults = []
    for path, original, own in pairs():
        theirs, ours = by_position(original), by_position(own)
        is_layer = path.startswith("layers.") and path.count(".") == 1 and path[7].isupper()
        if theirs[: len(ours)] != ours[: len(theirs)] or (is_layer and len(ours) < len(theirs)):
            faults += [] if any(x in path for x in OTHER_ORDERS + OTHER_NAMES) else [(path, theirs, ours)]
    assert not faults


def test_arguments_have_their_defaults():
    faults = []
    for path, original, own in pairs():
        ours = {name: default for name, default, _ in own}
        for name, theirs, _ in original:
            default = ours.get(name, theirs)
            if default == theirs or {REQUIRED, OTHER} & {str(default), str(theirs)} or not (default or theirs):
                continue
            is_alike = None in (default, theirs) or (isinstance(theirs, list) and set(theirs) == {default})
            faults += (
                []
                if name == "name" or (is_alike and name in SPELLED_OTHERWISE)
                else [(path, name, theirs, default)]
            )
    assert not faults

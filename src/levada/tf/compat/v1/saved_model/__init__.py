"""`tf.saved_model`: a folder of meta graphs, each with its tags and signatures, and one checkpoint."""

from levada import tf
from levada.core import lazy
from levada.tf.compat.v1.saved_model import (
    builder as builder,
    constants as constants,
    loader as loader,
    signature_constants as signature_constants,
    signature_def_utils as signature_def_utils,
    tag_constants as tag_constants,
    utils as utils,
)
from levada.tf.compat.v1.saved_model.builder import simple_save as simple_save
from levada.tf.compat.v1.saved_model.constants import *
from levada.tf.compat.v1.saved_model.loader import load as load
from levada.tf.compat.v1.saved_model.signature_constants import *
from levada.tf.compat.v1.saved_model.signature_def_utils import (
    build_signature_def as build_signature_def,
    predict_signature_def as predict_signature_def,
)
from levada.tf.compat.v1.saved_model.tag_constants import *
from levada.tf.compat.v1.saved_model.utils import (
    build_tensor_info as build_tensor_info,
    get_tensor_from_tensor_info as get_tensor_from_tensor_info,
)
from levada.tf.saved_model import contains_saved_model as contains_saved_model, save as save

Builder = builder.SavedModelBuilder
load_v2 = tf.saved_model.load

lazy.attach(__name__, "tf.saved_model")

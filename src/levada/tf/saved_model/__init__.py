"""`tf.saved_model`. It opens TensorFlow's folders and Levada's, and writes folders of Levada's own graphs."""

from levada.core import lazy
from levada.tf.saved_model._folders import Asset as Asset, contains_saved_model as contains_saved_model
from levada.tf.saved_model._loading import load as load, open_model as open_model
from levada.tf.saved_model._saving import SaveOptions as SaveOptions, save as save

lazy.attach(__name__)

SERVING, TRAINING, GPU, TPU = "serve", "train", "gpu", "tpu"
DEFAULT_SERVING_SIGNATURE_DEF_KEY = "serving_default"
ASSETS_DIRECTORY, VARIABLES_DIRECTORY, VARIABLES_FILENAME = "assets", "variables", "variables"
SAVED_MODEL_FILENAME_PB, SAVED_MODEL_FILENAME_PBTXT = "saved_model.pb", "saved_model.pbtxt"

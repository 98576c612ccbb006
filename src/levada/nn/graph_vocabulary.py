"""The names in stored graphs of the layers' ops. `formats/graph_vocabulary.py` has the rules for changing them."""

from levada.formats.graph_terms import Term, Vocabulary
from levada.formats.graph_vocabulary import ENGINE
from levada.nn import activations, augmentation, resizing, spectra, warping

LAYERS = Vocabulary(
    *ENGINE,
    Term("FineLogSoftmax", activations.FineLogSoftmax, "axis"),
    Term("Gelu", activations.Gelu),
    Term("GeluGradient", activations.GeluGradient),
    Term("random_crop", augmentation.random_crop, "key", "x", "size"),
    Term("crop_or_pad", resizing.crop_or_pad, "images", "size", "fill_value"),
    Term("resize", resizing.resize, "images", "size", "method", "antialias", "grid"),
    Term("resize_to_fit", resizing.resize_to_fit,
         "images", "size", "method", "antialias", "crop", "pad", "fill_value"),
    Term("shrunk_to_fit", resizing.shrunk_to_fit, "images", "size", "method", "antialias", "border", "grid"),
    Term("frame", spectra.frame, "signal", "length", "step", "pad_end", "pad_value"),
    Term("sample_images", warping.sample,
         "images", "rows", "columns", "interpolation", "fill_mode", "fill_value", "owners"),
)  # fmt: skip

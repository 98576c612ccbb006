"""The names in stored graphs of the layers' ops. `formats/graph_vocabulary.py` has the rules for changing them."""

from levada.formats.graph_terms import Term, Vocabulary
from levada.formats.graph_vocabulary import ENGINE
from levada.nn import (
    activations,
    attention,
    augmentation,
    dropout,
    normalization,
    recurrent,
    resizing,
    spectra,
    warping,
)

LAYERS = Vocabulary(
    *ENGINE,
    Term("FineLogSoftmax", activations.FineLogSoftmax, "axis"),
    Term("Gelu", activations.Gelu),
    Term("GeluGradient", activations.GeluGradient),
    Term("HardSigmoid", activations.HardSigmoid, "slope", "offset"),
    Term("Attention", attention.Attention, "optional", "scale", "masking", "causal", "window", "groups", "rate"),
    Term("Dropout", dropout.Dropout, "rate", "noise_shape"),
    Term("dropout", dropout.dropout, "key", "x", "rate", "noise_shape"),
    Term("Standardize", normalization.Standardize, "epsilon", "has_scale", "has_offset"),
    Term("RmsNormalize", normalization.RmsNormalize, "axes", "epsilon"),
    Term("L2Normalize", normalization.L2Normalize, "axes"),
    Term("l2_normalize", normalization.l2_normalize, "x", "axis", "epsilon"),
    Term("LocalResponse", normalization.LocalResponse, "width", "bias", "alpha", "beta", "spatial"),
    Term("ElmanLayer", recurrent.ElmanLayer, "operands", "activation"),
    Term("GruLayer", recurrent.GruLayer,
         "operands", "activation", "gate", "reset_after", "reset_first", "carries_dropped"),
    Term("LstmLayer", recurrent.LstmLayer,
         "operands", "activation", "gate", "order", "memory_limit", "output_limit", "output_activation"),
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

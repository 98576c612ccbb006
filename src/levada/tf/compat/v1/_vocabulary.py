"""The names in stored graphs of host steps, and of the front ends' own ops.

`formats/graph_vocabulary.py` has the rules for changing them. A file gives a host step its first attributes, and
the node's inputs are the rest.
"""

from levada.data import columns, decoding, examples, lookups, ragged, strings, tables, texts
from levada.formats import summaries, text
from levada.formats.graph_terms import Term, Vocabulary
from levada.keras.layers.preprocessing import _images
from levada.nn.graph_vocabulary import LAYERS
from levada.tf import _tensor_array
from levada.tf.compat.v1 import _arrays, _weighting, lookup
from levada.tf.image import _geometry
from levada.tf.io import _strings

VOCABULARY = Vocabulary(
    *LAYERS,
    Term("category_ids", columns._category_ids, "function", "arrays"),
    Term("crossed", columns._crossed, "hash_key", "num_buckets", "wholes", "matrices"),
    Term("found_ids", columns._found, "find", "values"),
    Term("own_id", columns._own_id, "key", "num_buckets", "default_value", "value"),
    Term("decode_image", decoding._decode_image, "channels", "is_deep", "frames", "string"),
    Term("decode_pixels", decoding._decode_pixels, "channels", "dtype", "frames", "fast", "smooth", "string"),
    Term("decode_wav", decoding._decode_wav, "channels", "samples", "string"),
    Term("jpeg_shape", decoding._jpeg_shape, "string"),
    Term("FeatureReader", examples._Reader, "key", "description"),
    Term("FixedLenFeature", examples.FixedLenFeature, "shape", "dtype", "default_value"),
    Term("FixedLenSequenceFeature", examples.FixedLenSequenceFeature,
         "shape", "dtype", "allow_missing", "default_value"),
    Term("RaggedFeature", examples.RaggedFeature, "dtype", "value_key"),
    Term("VarLenFeature", examples.VarLenFeature, "dtype"),
    Term("parse_example", examples._parse_example, "readers", "records"),
    Term("Lookup", lookups.Lookup, "entries", "default", "buckets", "salt", "is_modular", "complaint"),
    Term("Table", lookups.Table, "key_dtype", "value_dtype", "entries", "is_mutable"),
    Term("table_export", lookups.table_export, "table"),
    Term("table_find", lookups.table_find, "table", "keys", "default"),
    Term("table_size", lookups.table_size, "table"),
    Term("padded_rows", ragged._padded_rows, "width", "values", "splits", "fill"),
    Term("row_ids", ragged._row_ids, "lengths"),
    Term("row_lengths", ragged._row_lengths, "rows", "count"),
    Term("slice_rows", ragged._slice_rows, "bounds", "starts", "stops"),
    Term("map_elements", strings._map_elements, "function", "dtype", "arrays"),
    Term("reduce_ragged_rows", strings._reduce_ragged_rows, "function", "dtype", "parts"),
    Term("reduce_rows", strings._reduce_rows, "function", "dtype", "array"),
    Term("regroup", strings._regroup, "function", "parts"),
    Term("split_strings", strings._split_strings, "function", "dtype", "array"),
    Term("CsvColumn", tables.Column, "dtype", "default"),
    Term("CsvLayout", tables.Layout, "columns", "missing", "selected"),
    Term("decode_csv", tables._decode_csv, "layout", "dialect", "records"),
    Term("text.bucket", texts.bucket, "count", "key", "value"),
    Term("text.characters", texts.characters, "codec", "text"),
    Term("text.code_points", texts.code_points, "codec", "text"),
    Term("text.formatted", texts.formatted, "form", "value"),
    Term("text.from_base64", texts.from_base64, "text"),
    Term("text.from_code_points", texts.from_code_points, "errors", "replacement", "encoding", "codes"),
    Term("text.join", texts.join, "separator", "parts"),
    Term("text.join_row", texts.join_row, "separator", "parts"),
    Term("text.length", texts.length, "is_unicode", "text"),
    Term("text.lower", texts.lower, "is_unicode", "text"),
    Term("text.matches", texts.matches, "pattern", "text"),
    Term("text.ngrams", texts.ngrams, "widths", "separator", "tokens"),
    Term("text.number", texts.number, "dtype", "text"),
    Term("text.replace", texts.replace, "pattern", "template", "count", "text"),
    Term("text.single_bytes", texts.single_bytes, "text"),
    Term("text.split", texts.split, "separator", "most", "text"),
    Term("text.split_at_any", texts.split_at_any, "separators", "skips_empty", "text"),
    Term("text.standardize", texts.standardize, "lowers", "strips_punctuation", "text"),
    Term("text.strip", texts.strip, "text"),
    Term("text.substring", texts.substring, "is_unicode", "text", "start", "count"),
    Term("text.to_base64", texts.to_base64, "pads", "text"),
    Term("text.transcode", texts.transcode, "codec", "encoding", "text"),
    Term("text.upper", texts.upper, "is_unicode", "text"),
    Term("audio_summary", summaries.audio, "tag", "clips", "rate", "most"),
    Term("histogram_summary", summaries.histogram, "tag", "values"),
    Term("image_summary", summaries.image, "tag", "batch", "most"),
    Term("merge_summary", summaries.merge, "summaries"),
    Term("scalar_summary", summaries.scalar, "tag", "value"),
    Term("tensor_summary", summaries.tensor, "tag", "values", "metadata"),
    Term("CsvDialect", text.Dialect, "delimiter", "quoted"),
    Term("crop_at_random", _images._cropped, "images", "size", "key"),
    Term("crop_block", _images._random_block, "images", "size", "key"),
    Term("tensor_array_write", _tensor_array._written, "stacked", "index", "value", "grows"),
    Term("select_rows", _arrays._select, "x", "y", "condition"),
    Term("ranked_as", _weighting.ranked_as, "weights", "values"),
    Term("squeezed_beside", _weighting.squeezed_beside, "x", "other", "fewer"),
    Term("table_answer", lookup._answer, "question", "find", "dtype", "arrays"),
    Term("table_handle", lookup._no_handle, "arrays"),
    Term("flip_left_right", _geometry.flip_left_right, "image"),
    Term("flip_up_down", _geometry.flip_up_down, "image"),
    Term("decode_raw", _strings._decode_raw, "dtype", "little_endian", "fixed_length", "array"),
)  # fmt: skip

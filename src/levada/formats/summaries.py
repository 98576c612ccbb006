"""TensorFlow 1's summaries: messages that a graph makes of its tensors, and that a program writes as events."""

import functools
import sys
from typing import TYPE_CHECKING, Any

import numpy as np

from levada.core import lazy
from levada.core.errors import InvalidArgumentError, ShapeError
from levada.formats import images, tensors, wav
from levada.formats.protos import Schema

SCHEMA = Schema(
    "tensorflow",
    {
        **tensors.DEFINITIONS,
        "HistogramProto": """
            double min = 1; double max = 2; double num = 3; double sum = 4; double sum_squares = 5
            packed double bucket_limit = 6; packed double bucket = 7
        """,
        "SummaryMetadata": "PluginData plugin_data = 1; string display_name = 2; string summary_description = 3",
        "SummaryMetadata.PluginData": "string plugin_name = 1; bytes content = 2",
        "Summary": "repeated Value value = 1",
        "Summary.Image": "int32 height = 1; int32 width = 2; int32 colorspace = 3; bytes encoded_image_string = 4",
        "Summary.Audio": """
            float sample_rate = 1; int64 num_channels = 2; int64 length_frames = 3
            bytes encoded_audio_string = 4; string content_type = 5
        """,
        "Summary.Value": """
            string tag = 1; string node_name = 7; SummaryMetadata metadata = 9
            oneof value float simple_value = 2; oneof value Image image = 4; oneof value HistogramProto histo = 5
            oneof value Audio audio = 6; oneof value TensorProto tensor = 8
        """,
        "SessionLog": "SessionStatus status = 1; string checkpoint_path = 2; string msg = 3",
        "SessionLog.SessionStatus": {"STATUS_UNSPECIFIED": 0, "START": 1, "STOP": 2, "CHECKPOINT": 3},
        "TaggedRunMetadata": "string tag = 1; bytes run_metadata = 2",
        "Event": """
            double wall_time = 1; int64 step = 2
            oneof what string file_version = 3; oneof what bytes graph_def = 4; oneof what Summary summary = 5
            oneof what SessionLog session_log = 7; oneof what TaggedRunMetadata tagged_run_metadata = 8
            oneof what bytes meta_graph_def = 9
        """,
    },
)

if TYPE_CHECKING:
    Event = SCHEMA.Event
    HistogramProto = SCHEMA.HistogramProto
    SessionLog = SCHEMA.SessionLog
    Summary = SCHEMA.Summary
    SummaryMetadata = SCHEMA.SummaryMetadata
    TaggedRunMetadata = SCHEMA.TaggedRunMetadata

lazy.attach(__name__)


def _serialized(*values: dict[str, Any]) -> bytes:
    return bytes(SCHEMA.Summary(value=values).SerializeToString())


def scalar(tag: np.ndarray, value: np.ndarray) -> bytes:
    if value.size != 1:
        raise ShapeError(f"The scalar summary {tag.item().decode()!r} was given shape {value.shape}.")
    return _serialized({"tag": tag.item(), "simple_value": float(value.item())})


@functools.cache
def _limits() -> np.ndarray:
    """Each bucket is a tenth wider than the one that is nearer to zero."""
    growing = np.cumprod([1e-12, *[1.1] * 800])
    positive = np.append(growing[growing < 1e20], sys.float_info.max)
    return np.concatenate([-positive[::-1], [0], positive])


def histogram(tag: np.ndarray, values: np.ndarray) -> bytes:
    flat, limits = values.astype(np.float64).ravel(), _limits()
    if not np.isfinite(flat).all():
        kind = "Nan" if np.isnan(flat).any() else "Infinity"
        raise InvalidArgumentError(f"{kind} in summary histogram for: {tag.item().decode()}")
    counts = np.diff(np.searchsorted(np.sort(flat), limits), prepend=0)
    kept = (counts > 0) | np.append(counts[1:] > 0, True)  # A run of empty buckets becomes one.
    histo = {
        "min": flat.min(initial=limits[-1]),
        "max": flat.max(initial=limits[0]),
        "num": flat.size,
        "sum": flat.sum(),
        "sum_squares": np.square(flat).sum(),
        "bucket_limit": limits[kept].tolist(),
        "bucket": counts[kept].tolist(),
    }
    return _serialized({"tag": tag.item(), "histo": histo})


def _pixels(picture: np.ndarray) -> np.ndarray:
    """Floats are stretched to fill the range, about mid-grey if any is negative. What is not finite is red."""
    if picture.dtype == np.uint8:
        return picture
    is_finite = np.isfinite(picture).all(-1, keepdims=True)
    values = np.where(is_finite, picture, 0).astype(np.float32)
    span, offset = (127, 128) if values.min(initial=0) < 0 else (255, 0)
    largest = np.abs(values).max(initial=0)
    stretched = values * (np.float32(span) / largest if largest >= 1e-6 else 0) + offset
    return np.where(is_finite, stretched, [255, 0, 0, 255][: picture.shape[-1]]).astype(np.uint8)


def _numbered(tag: np.ndarray, kind: str, items: list[dict[str, Any]], most: int) -> bytes:
    stem = f"{tag.item().decode()}/{kind}"
    return _serialized(*({"tag": f"{stem}/{n}" if most > 1 else stem, kind: x} for n, x in enumerate(items)))


def image(tag: np.ndarray, batch: np.ndarray, most: np.ndarray) -> bytes:
    if batch.ndim != 4 or batch.shape[3] not in (1, 3, 4):
        raise ShapeError(
            f"The image summary {tag.item().decode()!r} was given shape {batch.shape}.",
            remedy="Pass [images, height, width, channels], with 1, 3 or 4 channels.",
        )
    form = dict(zip(("height", "width", "colorspace"), batch.shape[1:], strict=True))
    items = [form | {"encoded_image_string": images.encode(_pixels(x), "PNG")} for x in batch[:most]]
    return _numbered(tag, "image", items, int(most))


def audio(tag: np.ndarray, clips: np.ndarray, rate: np.ndarray, most: np.ndarray) -> bytes:
    if clips.ndim not in (2, 3):
        raise ShapeError(f"The audio summary {tag.item().decode()!r} was given {clips.shape}, not [clips, frames].")
    _, frames, channels = (clips := np.atleast_3d(clips)).shape
    form = {"sample_rate": float(rate), "num_channels": channels, "length_frames": frames}
    encoded = [wav.encode(clip, int(rate)) for clip in clips[:most]]
    items = [form | {"encoded_audio_string": x, "content_type": "audio/wav"} for x in encoded]
    return _numbered(tag, "audio", items, int(most))


def tensor(tag: np.ndarray, values: np.ndarray, metadata: np.ndarray) -> bytes:
    described = SCHEMA.SummaryMetadata.FromString(metadata.item())
    return _serialized({"tag": tag.item(), "tensor": tensors.fields(values), "metadata": described})


def merge(*summaries: np.ndarray) -> bytes:
    from google.protobuf.message import DecodeError

    merged, seen = b"".join(x for array in summaries for x in array.flat), set()
    try:
        values = SCHEMA.Summary.FromString(merged).value
    except DecodeError as error:
        raise InvalidArgumentError("Could not parse one of the summary inputs.") from error
    for value in values:
        if value.tag and value.tag in seen:
            raise InvalidArgumentError(f"Duplicate tag {value.tag} found in summary inputs.")
        seen.add(value.tag)
    return merged

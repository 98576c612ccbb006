"""Event files, as TensorBoard's own reader sees them."""

from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator
from tensorboard.util.tensor_util import make_ndarray


def accumulated(folder):
    return EventAccumulator(str(folder)).Reload()


def series(folder, plugin):
    """For each of the plugin's tags, its values by step."""
    run = accumulated(folder)
    return {
        tag: {event.step: make_ndarray(event.tensor_proto) for event in run.Tensors(tag)}
        for tag in run.Tags()["tensors"]
        if run.SummaryMetadata(tag).plugin_data.plugin_name == plugin
    }

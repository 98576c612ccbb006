"""What layers and models are made of. Users reach it through `keras.layers` and `keras.models`."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    # The modules of Keras 2 that held these names.
    from levada.keras import engine as base_layer, engine as saving, engine as topology, engine as training
    from levada.keras.engine import input_layer, input_spec, network, sequential
    from levada.keras.engine.input_layer import Input as Input, InputLayer as InputLayer
    from levada.keras.engine.input_spec import InputSpec as InputSpec
    from levada.keras.engine.layer import Layer as Layer
    from levada.keras.engine.model import Model as Model
    from levada.keras.engine.symbolic import LayerCall
    from levada.keras.saving.hdf5_groups import (
        load_weights_from_hdf5_group as load_weights_from_hdf5_group,
        load_weights_from_hdf5_group_by_name as load_weights_from_hdf5_group_by_name,
    )
    from levada.keras.saving.old_filters import preprocess_weights_for_loading as preprocess_weights_for_loading

    Node = LayerCall

lazy.attach(__name__)

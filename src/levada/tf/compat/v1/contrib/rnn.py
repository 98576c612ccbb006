"""Recurrent cells, and the functions that run them."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.tf.compat.v1.nn._cells import (
        BasicLSTMCell as BasicLSTMCell,
        BasicRNNCell as BasicRNNCell,
        GRUCell as GRUCell,
        LSTMBlockCell as LSTMBlockCell,
        LSTMCell as LSTMCell,
        LSTMStateTuple as LSTMStateTuple,
        RNNCell as RNNCell,
    )
    from levada.tf.compat.v1.nn._rnn import (
        stack_bidirectional_dynamic_rnn as stack_bidirectional_dynamic_rnn,
        stack_bidirectional_rnn as stack_bidirectional_rnn,
        static_bidirectional_rnn as static_bidirectional_rnn,
        static_rnn as static_rnn,
    )
    from levada.tf.compat.v1.nn._wrappers import (
        DeviceWrapper as DeviceWrapper,
        DropoutWrapper as DropoutWrapper,
        InputProjectionWrapper as InputProjectionWrapper,
        MultiRNNCell as MultiRNNCell,
        OutputProjectionWrapper as OutputProjectionWrapper,
        ResidualWrapper as ResidualWrapper,
    )

    LayerRNNCell = RNNCell

lazy.attach(__name__, "tf.contrib.rnn")

"""Which Keras a program or a file was written for, and what differs between them."""

from levada.keras.dialects import differences
from levada.keras.dialects.defaults import with_defaults
from levada.keras.dialects.dialect import (
    KERAS_2,
    KERAS_3,
    NATIVE,
    TF_KERAS_1,
    TF_KERAS_2,
    UNMARKED,
    Dialect,
    Library,
    add_library,
    current,
    host_of,
    is_legacy_keras_asked_for,
    set_default,
    speaking,
)
from levada.keras.dialects.difference import DialectWarning, Difference, Since
from levada.keras.dialects.speaker import Speaker

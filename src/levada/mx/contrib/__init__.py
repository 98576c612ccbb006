"""The parts of MXNet's contrib that ordinary programs use."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.mx.contrib import io as io, text as text
    from levada.mx.nd import contrib as nd
    from levada.mx.sym import contrib as sym

    ndarray = nd
    symbol = sym

lazy.attach(__name__)

"""The parts of Gluon's contrib that ordinary networks use."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.mx.gluon.contrib import cnn as cnn, data as data, nn as nn, rnn as rnn

lazy.attach(__name__)

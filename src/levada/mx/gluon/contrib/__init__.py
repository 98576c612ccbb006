"""The parts of Gluon's contrib that ordinary networks use."""

from levada.mx.gluon.contrib import nn as nn

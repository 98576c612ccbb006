"""The parts of MXNet's contrib that ordinary programs use."""

from levada.mx.contrib import text as text

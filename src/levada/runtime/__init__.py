"""Trace a function, specialize its graph to the shapes that it is called with, and run it."""

import os

from levada import ops
from levada.core.places import Place
from levada.runtime.function import Function, Traced
from levada.runtime.placement import devices

devices.use(Place.parse(os.environ.get("LEVADA_DEVICE") or "cpu"))

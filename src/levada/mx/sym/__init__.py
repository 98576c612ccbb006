"""`mx.sym`: the ops of `mx.nd`, as graphs that can be saved, loaded and bound to arrays."""

from levada.core import lazy
from levada.mx.sym import contrib as contrib, image as image, linalg as linalg, random as random
from levada.mx.sym._ops import *
from levada.mx.sym._symbol import (
    Custom as Custom,
    Group as Group,
    Symbol as Symbol,
    load as load,
    load_json as load_json,
    var as var,
)

Variable = var

lazy.attach(__name__)

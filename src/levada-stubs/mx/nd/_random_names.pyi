# Written by `make stubs`. Do not edit.
from levada.mx.random import exponential as exponential
from levada.mx.random import gamma as gamma
from levada.mx.random import multinomial as multinomial
from levada.mx.random import negative_binomial as negative_binomial
from levada.mx.random import normal as normal
from levada.mx.random import poisson as poisson
from levada.mx.random import randint as randint
from levada.mx.random import randn as randn
from levada.mx.random import shuffle as shuffle
from levada.mx.random import uniform as uniform
from typing import Any as _Any

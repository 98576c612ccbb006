"""`mx.nd.random`: arrays of random numbers."""

from levada.mx.nd._draws import (
    exponential as exponential,
    gamma as gamma,
    multinomial as multinomial,
    negative_binomial as negative_binomial,
    normal as normal,
    poisson as poisson,
    randint as randint,
    randn as randn,
    shuffle as shuffle,
    uniform as uniform,
)

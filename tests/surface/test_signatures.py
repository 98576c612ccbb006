"""The comparison of signatures, by which a stored graph's terms may only widen."""

import pytest

from tests.surface.signatures import describe, narrowings


@pytest.mark.parametrize(
    ("function", "fault"),
    [
        (lambda x, axis=0, *, name=None: 0, None),
        (lambda x, axis=0, dtype=None, *, name=None, out=None, **more: 0, None),
        (lambda x=1, axis=0, name=None: 0, None),
        (lambda x, axis=0: 0, "`name` is gone"),
        (lambda x, axis=0, **more: 0, "`name` is gone"),
        (lambda x, dim=0, *, name=None: 0, "`axis` is gone"),
        (lambda x, /, axis=0, *, name=None: 0, "`x` is gone"),
        (lambda x, dtype=None, axis=0, *, name=None: 0, "`axis` is no longer argument 2"),
        (lambda x, *, axis=0, name=None: 0, "`axis` is no longer argument 2"),
        (lambda x, axis=-1, *, name=None: 0, "`axis` no longer defaults to 0"),
        (lambda x, axis, *, name=None: 0, "`axis` no longer defaults to 0"),
        (lambda x, axis=0, *, dtype, name=None: 0, "`dtype` is new and required"),
    ],
)
def test_a_signature_may_only_widen(function, fault):
    assert narrowings("(x, axis=0, *, name=None)", describe(function)) == ([fault] if fault else [])


def test_variadic_parameters_count():
    assert narrowings("(x, *args, **kwargs)", "(x)") == ["**kwargs is gone", "*args is gone"]
    assert narrowings("(*args)", "(first=0, *args)") == ["`first` takes the place of *args"]

"""Gives SciPy, its scikits, Pillow and Python's own library back the names that they have moved or dropped.

A library is mended when the program imports it, and only where it lacks the name.
"""

import functools
import importlib
import pkgutil
import sys
from collections.abc import Callable, Sequence
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

_IMAGES = "levada.interop.old_images"
_WINDOWS = "bartlett blackman boxcar gaussian hamming hann kaiser triang tukey"
_ABSTRACT = """
    Callable Container Hashable Iterable Iterator Mapping MutableMapping MutableSequence MutableSet
    Sequence Set Sized
"""


def _from(home: str, names: str) -> dict[str, str]:
    """`names` has an `old=new` for each one that is spelled otherwise in its new home."""
    entries = (entry.partition("=") for entry in names.split())
    return {old: f"{home}:{new or old}" for old, _, new in entries}


NAMES = {
    "collections": _from("collections.abc", _ABSTRACT),
    "time": _from("time", "clock=perf_counter"),
    "PIL.Image": _from("PIL.Image", "ANTIALIAS=LANCZOS CUBIC=BICUBIC LINEAR=BILINEAR"),
    "scipy.integrate": _from("scipy.integrate", "cumtrapz=cumulative_trapezoid simps=simpson trapz=trapezoid"),
    "scipy.misc": _from(_IMAGES, "bytescale fromimage imread imresize imrotate imsave toimage")
    | _from("scipy.special", "comb factorial factorial2 logsumexp"),
    "scipy.ndimage": _from(_IMAGES, "imread"),
    "scipy.signal": _from("scipy.signal.windows", f"{_WINDOWS} hanning=hann"),
}
"""For each module, where its lost names are now."""

MODULES = {
    "scipy.misc": None,
    **{f"scipy.ndimage.{x}": "scipy.ndimage" for x in ("filters", "interpolation", "measurements", "morphology")},
    **{f"scipy.sparse.{x}": "scipy.sparse" for x in ("base", "construct", "coo", "csc", "csr", "lil")},
    **{f"scipy.sparse.linalg.{x}": "scipy.sparse.linalg" for x in ("dsolve", "eigen", "eigen.arpack", "isolve")},
    "sklearn.externals.joblib": "joblib",
    "sklearn.externals.six": "six",
    "sklearn.datasets.samples_generator": "sklearn.datasets",
    "sklearn.manifold.t_sne": "sklearn.manifold",
}
"""For each lost module, the one that has its names."""

GONE = {
    "sklearn.cross_validation": "sklearn.model_selection, whose splitters take their data in `split`",
    "sklearn.grid_search": "sklearn.model_selection",
    "sklearn.learning_curve": "sklearn.model_selection",
    "sklearn.utils.linear_assignment_": "scipy.optimize.linear_sum_assignment, which gives rows and columns apart",
    "sklearn.datasets.fetch_mldata": "sklearn.datasets.fetch_openml",
    "sklearn.datasets.load_boston": "keras.datasets.boston_housing",
    "sklearn.preprocessing.Imputer": "sklearn.impute.SimpleImputer",
    "scipy.misc.derivative": "scipy.differentiate.derivative",
    "scipy.interpolate.interp2d": "scipy.interpolate.RectBivariateSpline",
    "pandas.Panel": "a DataFrame with a MultiIndex",
    "pandas.rolling_mean": "DataFrame.rolling(...).mean()",
}
"""What cannot be restored, since its successor works otherwise."""


def _resizing_masks(resize: Callable[..., Any]) -> Callable[..., Any]:
    """Booleans used to be interpolated as floats. Asking for that is now an error."""

    @functools.wraps(resize)
    def lenient(image: Any, output_shape: Any, order: int | None = None, *args: Any, **kwargs: Any) -> Any:
        is_mask = order and getattr(image, "dtype", None) == "bool"
        return resize(image.astype(float) if is_mask else image, output_shape, order, *args, **kwargs)

    return lenient


WRAPPED = {"skimage.transform._warps": {"resize": _resizing_masks}}
"""Functions that have become stricter. Only a call that fails today changes."""


def advice(name: str) -> str:
    return f"`{name}` is gone from its library. Use {GONE[name]}."


@functools.cache
def restore() -> None:
    sys.meta_path.insert(0, _Finder())
    for name in NAMES.keys() & sys.modules.keys():
        _mend(sys.modules[name])


def _mend(module: ModuleType) -> None:
    """The module's own `__getattr__` is asked first, so that a name which it still has stays its own."""
    own, lost = vars(module).get("__getattr__"), NAMES.get(module.__name__, {})

    def find(name: str) -> Any:
        try:
            if own is not None:
                return own(name)
        except AttributeError:
            if name not in lost:
                raise
        if name not in lost:
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}", name=name, obj=module)
        return pkgutil.resolve_name(lost[name])

    vars(module)["__getattr__"] = find
    for name, wrap in WRAPPED.get(module.__name__, {}).items():
        vars(module)[name] = wrap(vars(module)[name])
    if any(name.startswith(f"{module.__name__}.") for name in MODULES):
        vars(module).setdefault("__path__", [])


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None = None, target: Any = None) -> ModuleSpec | None:
        if name in GONE and PathFinder.find_spec(name, path) is None:
            raise ModuleNotFoundError(advice(name), name=name)
        if name not in NAMES and name not in MODULES and name not in WRAPPED:
            return None
        if (spec := PathFinder.find_spec(name, path)) is None:
            return ModuleSpec(name, _Lost(), is_package=True) if name in MODULES else None
        if spec.loader is not None:
            spec.loader = _Mending(spec.loader)
        return spec


class _Mending(Loader):
    """Loads a module as its own loader does, and then mends it."""

    def __init__(self, loader: Loader) -> None:
        self._loader = loader

    def exec_module(self, module: ModuleType) -> None:
        module.__loader__ = vars(module)["__spec__"].loader = self._loader
        self._loader.exec_module(module)
        _mend(module)


class _Lost(Loader):
    def exec_module(self, module: ModuleType) -> None:
        if home := MODULES[module.__name__]:
            vars(module)["__getattr__"] = functools.partial(getattr, importlib.import_module(home))
        _mend(module)

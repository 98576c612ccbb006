"""`tf.test`: unit tests, each in a graph of its own."""

import functools
import random
import tempfile
import unittest
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from levada.core import lazy, nest
from levada.tf._conventions import active_graph
from levada.tf.compat import v1 as tf
from levada.tf.compat.v1._elements import InGraph

if TYPE_CHECKING:
    from levada.tf.test import *  # noqa: F403

lazy.attach(__name__, "tf.test")

_SEED = 87654321


def main(argv: Sequence[str] | None = None) -> None:
    unittest.main(argv=None if argv is None else list(argv))


class TestCase(unittest.TestCase):
    """The arguments that choose a GPU change no result."""

    def setUp(self) -> None:
        random.seed(_SEED)
        np.random.seed(_SEED)
        tf.reset_default_graph()
        tf.set_random_seed(_SEED)

    @functools.cached_property
    def _folder(self) -> str:
        return self.enterContext(tempfile.TemporaryDirectory())

    @functools.cached_property
    def _session(self) -> Any:
        self.addCleanup((session := tf.Session()).close)
        return session

    def get_temp_dir(self) -> str:
        return self._folder

    def session(self, graph: Any = None, config: Any = None, use_gpu: bool = False, force_gpu: bool = False) -> Any:
        return tf.Session(graph=graph, config=config)

    @contextmanager
    def cached_session(
        self, graph: Any = None, config: Any = None, use_gpu: bool = False, force_gpu: bool = False
    ) -> Iterator[Any]:
        """Without a `graph`, one session serves the whole test."""
        with ExitStack() as stack:
            session = self._session if graph is None else stack.enter_context(self.session(graph, config))
            with session.graph.as_default(), session.as_default():
                yield session

    test_session = cached_session
    vars(test_session)["__test__"] = False

    def run(self, result: Any = None) -> Any:
        """`test_session` is named like a test, and is none."""
        return result if self._testMethodName == "test_session" else super().run(result)

    def evaluate(self, tensors: Any) -> Any:
        if active_graph() is None:
            return nest.map_structure(lambda x: x.numpy() if hasattr(x, "numpy") else x, tensors)
        return (tf.get_default_session() or self._session).run(tensors)

    def _array(self, x: Any) -> np.ndarray:
        return np.asarray(nest.map_structure(lambda y: self.evaluate(y) if isinstance(y, InGraph) else y, x))

    def _same_shaped(self, a: Any, b: Any, msg: Any) -> tuple[np.ndarray, np.ndarray]:
        a, b = self._array(a), self._array(b)
        self.assertEqual(a.shape, b.shape, msg or "The shapes differ.")
        return a, b

    def assertAllEqual(self, a: Any, b: Any, msg: Any = None) -> None:
        np.testing.assert_array_equal(*self._same_shaped(a, b, msg), err_msg=msg or "")

    def assertAllClose(self, a: Any, b: Any, rtol: float = 1e-6, atol: float = 1e-6, msg: Any = None) -> None:
        if isinstance(a, dict):
            self.assertEqual(a.keys(), b.keys(), msg)
            for key in a:
                self.assertAllClose(a[key], b[key], rtol, atol, msg)
        else:
            np.testing.assert_allclose(*self._same_shaped(a, b, msg), rtol, atol, err_msg=msg or "")

    def assertNotAllClose(self, a: Any, b: Any, **kwargs: Any) -> None:
        self.assertRaises(AssertionError, self.assertAllClose, a, b, **kwargs)

    def assertNear(self, f1: float, f2: float, err: float, msg: Any = None) -> None:
        self.assertAlmostEqual(f1, f2, delta=err, msg=msg)

    def assertArrayNear(self, farray1: Any, farray2: Any, err: float, msg: Any = None) -> None:
        self.assertAllClose(farray1, farray2, 0, err, msg)

    def assertAllGreater(self, a: Any, comparison_target: Any) -> None:
        self.assertGreater(self._array(a).min(), comparison_target)

    def assertAllLess(self, a: Any, comparison_target: Any) -> None:
        self.assertLess(self._array(a).max(), comparison_target)

    def assertShapeEqual(self, np_array: np.ndarray, tf_tensor: Any, msg: Any = None) -> None:
        self.assertEqual(list(np_array.shape), tf_tensor.shape.as_list(), msg)

    assertItemsEqual = unittest.TestCase.assertCountEqual
    assertRaisesRegexp = unittest.TestCase.assertRaisesRegex

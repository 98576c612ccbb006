# Written by `make stubs`. Do not edit.
from levada.tf.compat.v1 import assert_equal as assert_equal
from levada.tf.compat.v1 import assert_greater as assert_greater
from levada.tf.compat.v1 import assert_greater_equal as assert_greater_equal
from levada.tf.compat.v1 import assert_less as assert_less
from levada.tf.compat.v1 import assert_less_equal as assert_less_equal
from levada.tf.compat.v1 import assert_near as assert_near
from levada.tf.compat.v1 import assert_negative as assert_negative
from levada.tf.compat.v1 import assert_non_negative as assert_non_negative
from levada.tf.compat.v1 import assert_non_positive as assert_non_positive
from levada.tf.compat.v1 import assert_none_equal as assert_none_equal
from levada.tf.compat.v1 import assert_positive as assert_positive
from levada.tf.compat.v1 import assert_rank as assert_rank
from levada.tf.compat.v1 import assert_rank_at_least as assert_rank_at_least
from levada.tf.compat.v1 import assert_rank_in as assert_rank_in
from levada.tf.compat.v1 import assert_scalar as assert_scalar
from levada.tf.compat.v1 import verify_tensor_all_finite as _verify_tensor_all_finite
from typing import Any as _Any
def Assert(condition, data, summarize=None, name=None) -> None: ...
assert_all_finite = _verify_tensor_all_finite
def assert_integer(x, message=None, name=None) -> None: ...
def assert_shapes(shapes, data=None, summarize=None, message=None, name=None) -> None:
    """A pattern has sizes, names that each stand for one size, and None for any. An ellipsis may lead it."""
def assert_type(tensor, tf_type, message=None, name=None) -> None: ...
def check_numerics(tensor, message, name=None) -> _Any: ...
def disable_check_numerics() -> None: ...
def disable_traceback_filtering() -> None:
    """Tracebacks are always whole."""
def enable_check_numerics(stack_height_limit=30, path_length_limit=50) -> None:
    """From now on, raise at the first op that makes a NaN or an infinity. Functions run op by op meanwhile."""
def get_log_device_placement() -> _Any: ...
def is_numeric_tensor(tensor) -> _Any: ...
def set_log_device_placement(enabled) -> None:
    """An eager op says where it runs each time, and a function's ops when it is compiled."""

"""`tf.debugging`, with TensorFlow 1's arguments."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.tf.compat.v1 import _checks
    from levada.tf.compat.v1._checks import (
        assert_equal as assert_equal,
        assert_greater as assert_greater,
        assert_greater_equal as assert_greater_equal,
        assert_less as assert_less,
        assert_less_equal as assert_less_equal,
        assert_near as assert_near,
        assert_negative as assert_negative,
        assert_non_negative as assert_non_negative,
        assert_non_positive as assert_non_positive,
        assert_none_equal as assert_none_equal,
        assert_positive as assert_positive,
        assert_rank as assert_rank,
        assert_rank_at_least as assert_rank_at_least,
        assert_rank_in as assert_rank_in,
        assert_scalar as assert_scalar,
    )
    from levada.tf.debugging import (
        Assert as Assert,
        assert_integer as assert_integer,
        assert_shapes as assert_shapes,
        assert_type as assert_type,
        check_numerics as check_numerics,
        disable_check_numerics as disable_check_numerics,
        disable_traceback_filtering as disable_traceback_filtering,
        enable_check_numerics as enable_check_numerics,
        get_log_device_placement as get_log_device_placement,
        is_numeric_tensor as is_numeric_tensor,
        set_log_device_placement as set_log_device_placement,
    )

    assert_all_finite = _checks.verify_tensor_all_finite

lazy.attach(__name__, "tf.debugging")

"""Slim: `tf.contrib.layers`, with argument scopes and variables."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.tf.compat.v1.contrib import layers as layers
    from levada.tf.compat.v1.contrib._arguments import add_arg_scope as add_arg_scope, arg_scope as arg_scope
    from levada.tf.compat.v1.contrib._variables import (
        add_model_variable as add_model_variable,
        assign_from_checkpoint_fn as assign_from_checkpoint_fn,
        get_model_variables as get_model_variables,
        get_trainable_variables as get_trainable_variables,
        get_unique_variable as get_unique_variable,
        get_variables as get_variables,
        get_variables_by_name as get_variables_by_name,
        get_variables_by_suffix as get_variables_by_suffix,
        get_variables_to_restore as get_variables_to_restore,
        local_variable as local_variable,
        model_variable as model_variable,
        variable as variable,
    )
    from levada.tf.compat.v1.contrib.layers import *  # noqa: F403
    from levada.tf.compat.v1.train._steps import (
        create_global_step as create_global_step,
        get_global_step as get_global_step,
        get_or_create_global_step as get_or_create_global_step,
    )

lazy.attach(__name__, "tf.contrib.slim")

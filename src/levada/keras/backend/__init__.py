"""Keras's settings, and Keras 2's operations, which programs know as `K`."""

from levada.keras.engine.lazy import lazy_names as _lazy_names

__getattr__ = _lazy_names(
    __name__,
    {
        "backend._arithmetic": """
            batch_dot clip cumprod cumsum dot equal greater greater_equal less less_equal maximum mean minimum
            not_equal pow prod sqrt sum var
        """,
        "backend._graphs": "function gradients in_test_phase in_train_phase placeholder",
        "backend._math": """
            arange argmax argmin batch_flatten batch_normalization bias_add binary_crossentropy
            categorical_crossentropy concatenate conv1d conv2d conv2d_transpose conv3d depthwise_conv2d expand_dims
            flatten foldl foldr gather hard_sigmoid identity in_top_k l2_normalize map_fn one_hot ones_like
            permute_dimensions pool2d pool3d relu repeat repeat_elements reshape resize_images resize_volumes
            reverse rnn separable_conv2d shape softmax sparse_categorical_crossentropy spatial_2d_padding
            spatial_3d_padding stop_gradient switch temporal_padding tile zeros_like
        """,
        "backend._random": """
            dropout random_bernoulli random_binomial random_normal random_normal_variable random_uniform
            random_uniform_variable truncated_normal
        """,
        "backend._state": """
            backend batch_get_value batch_set_value cast_to_floatx constant count_params epsilon eval eye floatx
            get_session get_value image_data_format image_dim_ordering int_shape
            is_float_dtype is_int_dtype is_sparse learning_phase learning_phase_scope moving_average_update
            name_scope ones result_type set_epsilon set_floatx set_image_data_format set_image_dim_ordering
            set_learning_phase set_session set_value standardize_dtype update update_add update_sub variable zeros
        """,
        "engine.settings": "clear_session get_uid",
        "engine.symbolic": "is_keras_tensor",
        "ops": """
            abs all any cast cos dtype elu exp is_tensor log logsumexp max min ndim round sigmoid sign sin softplus
            softsign square squeeze stack std tanh transpose
        """,
    },
    aliases="tensorflow_backend",
)

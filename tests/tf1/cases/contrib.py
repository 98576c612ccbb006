"""`tf.contrib`, distributions, images and sparse tensors."""

import numpy as np

from tests.tf1.cases.kit import started, wave
from tests.tf1.cases.layers import _filled, _listed


def slim_names_its_variables(tf):
    slim, x = tf.contrib.slim, tf.constant(wave(2, 4, 4, 1))
    with slim.arg_scope([slim.conv2d, slim.fully_connected], weights_regularizer=slim.l2_regularizer(0.1)):
        x = slim.repeat(x, 2, slim.conv2d, 2, [3, 3], activation_fn=tf.tanh, scope="block")
        x = slim.conv2d(slim.max_pool2d(x, 2), 2, 1, normalizer_fn=slim.batch_norm)
        x = slim.separable_conv2d(slim.conv2d_transpose(x, 1, 2, 2), None, 3, 2, stride=2)
        x = slim.stack(tf.contrib.layers.flatten(x), slim.fully_connected, [3, 3], activation_fn=None)
    x = slim.layer_norm(slim.dropout(x, is_training=False))
    y = tf.contrib.layers.fully_connected(
        inputs=x,
        num_outputs=1,
        activation_fn=None,
        weights_initializer=tf.contrib.layers.xavier_initializer(),
        scope="y",
    )
    words = tf.contrib.layers.embed_sequence([[1, 0]], 3, 2)
    chosen = slim.get_variables_to_restore(["block", "y"], ["block/block_1"]) + slim.get_variables_by_name("beta")
    results = [y, words, tf.losses.get_regularization_losses()]
    return _listed(slim.get_model_variables()), _listed(chosen), _filled(tf).run(results)


def batch_norm_updates_in_place(tf):
    training, x = tf.placeholder(tf.bool), tf.constant(wave(3, 2))
    with tf.contrib.framework.arg_scope([tf.contrib.layers.batch_norm], decay=0.5, is_training=training):
        ys = [
            tf.contrib.layers.batch_norm(x, updates_collections=None),
            tf.contrib.layers.batch_norm(x, scale=True),
        ]
    session, updates = started(tf), tf.get_collection(tf.GraphKeys.UPDATE_OPS)
    results = [session.run([ys, updates], {training: phase})[0] for phase in (True, False)]
    return results, _listed(tf.global_variables()), session.run(tf.global_variables())


def a_training_op_in_one_call(tf):
    weight, step = tf.Variable([3.0, 4.0]), tf.train.get_or_create_global_step()
    loss = tf.contrib.layers.apply_regularization(tf.contrib.layers.l1_l2_regularizer(0.5, 2.0), [weight])
    train = tf.contrib.layers.optimize_loss(loss, step, 0.1, "Adagrad", clip_gradients=1.0)
    session = started(tf)
    spread = np.std(session.run(tf.contrib.layers.variance_scaling_initializer()([200, 500])))
    return [session.run(train) for _ in range(3)], session.run(step), round(float(spread), 2)


def words_become_numbers(tf):
    texts = ["the cat's NASAHat, the dog", "a dog-day dog; the end a"]
    results = []
    for frequency in 0, 1:
        processor = tf.contrib.learn.preprocessing.VocabularyProcessor(6, frequency)
        rows = list(processor.fit_transform(texts))
        results.append([rows, len(processor.vocabulary_), list(processor.reverse(rows))])
    return results


def densities(tf):
    d = tf.distributions
    pairs = [
        (
            tf.distributions.Normal(loc=[0.0, 1.0], scale=2.0),
            tf.contrib.distributions.Normal(loc=1.0, scale=0.5),
            0.3,
        ),
        (d.Bernoulli(probs=[0.2, 0.6]), d.Bernoulli(1.0), 1),
        (d.Categorical(wave(2, 3)), d.Categorical(probs=[0.2, 0.3, 0.5]), [2, 0]),
        (d.Beta([2.0, 0.5], 3.0), d.Beta(1.0, 2.0), 0.3),
        (d.Gamma([2.0, 0.5], 3.0), d.Gamma(1.0, 2.0), 0.3),
        (d.Uniform(0.0, [0.2, 3.0]), None, 0.3),
        (d.Laplace([0.0, 1.0], 2.0), None, 0.1),
    ]
    results = []
    for distribution, other, x in pairs:
        results.append([distribution.log_prob(x), distribution.prob(x), distribution.entropy()])
        results[-1].append([] if other is None else d.kl_divergence(distribution, other))
    return tf.Session().run([results, pairs[0][0].cdf(0.5), pairs[0][0].stddev(), pairs[2][0].mode()])


def draws_have_their_means(tf):
    d, loc = tf.distributions, tf.placeholder(tf.float32, [None, 1])
    laws = [d.Normal(loc, 0.1), d.Categorical(probs=[[0.1, 0.0, 0.9]]), d.Bernoulli(probs=0.8), d.Beta(1.0, 4.0)]
    laws += [d.Exponential(5.0), d.Laplace(0.4, 0.1), d.Uniform(1.0, 1.4)]
    draws = [distribution.sample(4000) for distribution in laws]
    values = tf.Session().run(draws, {loc: [[1.0], [2.0]]})
    return [x.shape.as_list() for x in draws], [[x.dtype.name, np.round(x.mean(0), 1)] for x in values]


def images_align_their_first_pixels(tf):
    x, image = tf.placeholder(tf.float32, [None, None, None, 1]), tf.image
    results = [
        image.resize_images(x, [5, 3], method, aligned)[0, :, :, 0]
        for method in range(4)
        for aligned in (False, True)
    ]
    results += [
        tf.image.resize_bilinear(x, [1, 5], half_pixel_centers=True),
        image.resize_image_with_crop_or_pad(x, 1, 5),
    ]
    results.append(tf.reduce_sum(tf.image.random_flip_left_right(x[0]), 1))
    results.append(image.resize_nearest_neighbor(tf.placeholder_with_default(x, None), [2, 2]))
    decoded = tf.image.decode_jpeg(image.encode_jpeg(tf.fill([2, 2, 1], np.uint8(128))), channels=3)
    return tf.Session().run([results, decoded], {x: wave(1, 3, 4, 1)})


def sparse_names(tf):
    x = tf.SparseTensor([[0, 1], [1, 0]], [2, 1], [2, 2])
    return tf.Session().run(
        [
            tf.sparse_to_dense([[0, 1], [1, 2]], [2, 3], 1.0, -1.0),
            tf.sparse_to_dense([0, 2], [3], [5, 6]),
            tf.sparse_tensor_to_dense(x),
            tf.sparse_to_indicator(x, 3),
            tf.sparse_add(x, tf.SparseTensor([[0, 0], [1, 0]], [5, 7], [2, 2])),
            tf.sparse_reshape(tf.sparse_concat(1, [x, x]), [-1, 2]),
            tf.sparse_reduce_sum(x, 1, keep_dims=True),
            tf.sparse_tensor_dense_matmul(x, [[1], [2]]),
            tf.sparse_segment_mean(wave(3, 2), [0, 2, 1], [0, 0, 1]),
        ]
    )


def keras_takes_an_optimizer(tf):
    ones = tf.keras.initializers.Ones()
    model = tf.contrib.keras.models.Sequential([tf.keras.layers.Dense(1, input_shape=[2], kernel_initializer=ones)])
    model.compile(tf.train.AdamOptimizer(0.1), "mse")
    with tf.Session():
        return model.fit(wave(4, 2), wave(4, 1), epochs=3, verbose=0).history["loss"], model.get_weights()

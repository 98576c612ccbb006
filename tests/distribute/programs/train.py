"""Twenty steps through each front end, on global batches of 12. Each rank starts from other weights."""

import sys

import caffe
import mxnet as mx
import numpy as np
import tensorflow as tf
from tensorflow import keras

if "--devices" in sys.argv:
    cpus = [tf.config.LogicalDeviceConfiguration()] * 3
    tf.config.set_logical_device_configuration(tf.config.list_physical_devices("CPU")[0], cpus)
    strategy, rank = tf.distribute.MirroredStrategy(["CPU:0", "CPU:1", "CPU:2"]), 0
else:
    strategy = tf.distribute.MultiWorkerMirroredStrategy()
    rank = strategy.cluster_resolver.task_id or 0
replicas, rng = strategy.num_replicas_in_sync, np.random.default_rng(0)
X, Y = rng.normal(size=(48, 5)).astype("f"), rng.integers(3, size=48)
START = [np.random.default_rng(rank).normal(size=shape).astype("f") for shape in [(5, 8), (8,), (8, 3), (3,)]]


def network(*middle):
    hidden = keras.layers.Dense(8, "tanh", kernel_regularizer=keras.regularizers.L2(0.01))
    model = keras.Sequential([keras.Input((5,)), hidden, *middle, last := keras.layers.Dense(3)])
    hidden.set_weights(START[:2])
    last.set_weights(START[2:])
    return model


def fit():
    """The last batch of each epoch has one sample, so some replicas have none."""
    tf.random.set_seed(rank)
    with strategy.scope():
        model = network(keras.layers.BatchNormalization(synchronized=True))
        loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
        model.compile(keras.optimizers.SGD(0.1, 0.9, global_clipnorm=1), loss, metrics=["accuracy"])
    log = keras.callbacks.CSVLogger(f"log-{rank}.csv")
    history = model.fit(
        X[:39], Y[:39], 12, 5, 0, [log], validation_data=(X[:25], Y[:25]), validation_batch_size=12, shuffle=False
    )
    return [*model.get_weights(), *history.history.values()]


def custom_loop():
    with strategy.scope():
        model, optimizer, accuracy = (
            network(),
            keras.optimizers.Adam(0.01),
            keras.metrics.SparseCategoricalAccuracy(),
        )

    def step(x, y):
        with tf.GradientTape() as tape:
            losses = tf.nn.sparse_softmax_cross_entropy_with_logits(y, scores := model(x))
            loss = tf.nn.compute_average_loss(losses, global_batch_size=12) + tf.nn.scale_regularization_loss(
                model.losses
            )
        optimizer.apply_gradients(
            zip(tape.gradient(loss, model.trainable_variables), model.trainable_variables, strict=True)
        )
        accuracy.update_state(y, scores)
        return losses

    @tf.function
    def shared_step(batch):
        return strategy.reduce(tf.distribute.ReduceOp.MEAN, strategy.run(step, args=batch), axis=0)

    batches = strategy.experimental_distribute_dataset(
        tf.data.Dataset.from_tensor_slices((X[:37], Y[:37])).batch(12)
    )
    losses = [shared_step(batch) for _ in range(5) for batch in batches]
    return [*model.get_weights(), losses, accuracy.result()]


def estimator():
    v1 = tf.compat.v1

    def model_fn(features, labels, mode):
        w1, b1, w2, b2 = (v1.get_variable(f"v{n}", initializer=value) for n, value in enumerate(START))
        loss = v1.losses.sparse_softmax_cross_entropy(labels, tf.tanh(features @ w1 + b1) @ w2 + b2)
        v1.summary.scalar("mean_loss", v1.metrics.mean(loss)[1])
        train_op = v1.train.MomentumOptimizer(0.1, 0.9).minimize(loss, v1.train.get_global_step())
        return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=train_op)

    trained = tf.estimator.Estimator(model_fn, "estimator", tf.estimator.RunConfig(train_distribute=strategy))
    trained.train(lambda: v1.data.Dataset.from_tensor_slices((X, Y)).batch(12 // replicas).repeat(5))
    return [trained.get_variable_value(name) for name in ("v0", "v1", "v2", "v3", "global_step")]


def solver():
    layers = f"""
        layer {{ name: "in" type: "MemoryData" top: "x" top: "y"
                 memory_data_param {{ batch_size: {12 // caffe.solver_count()} channels: 5 height: 1 width: 1 }} }}
        layer {{ name: "a" type: "InnerProduct" bottom: "x" top: "h" inner_product_param {{ num_output: 8 }} }}
        layer {{ name: "t" type: "TanH" bottom: "h" top: "h" }}
        layer {{ name: "b" type: "InnerProduct" bottom: "h" top: "z" inner_product_param {{ num_output: 3 }} }}
        layer {{ name: "loss" type: "SoftmaxWithLoss" bottom: "z" bottom: "y" top: "loss" }}"""
    with open(path := f"solver-{rank}.prototxt", "w") as file:
        file.write(f'net_param {{ {layers} }} base_lr: 0.1 momentum: 0.9 lr_policy: "fixed" clip_gradients: 1')
    trained = caffe.get_solver(path)
    blobs = [blob for name in "ab" for blob in trained.net.params[name]]
    for blob, value in zip(blobs, START, strict=True):
        blob.data[...] = value.T
    trained.net.set_input_arrays(X.reshape(48, 5, 1, 1), Y.astype("f"))
    trained.step(20)
    return [blob.data for blob in blobs]


def gluon():
    store, net = mx.kv.create("dist_sync"), mx.gluon.nn.HybridSequential()
    contexts = [mx.cpu(n) for n in range(replicas // store.num_workers)]
    net.add(mx.gluon.nn.Dense(8, "tanh", in_units=5), mx.gluon.nn.Dense(3, in_units=8))
    net.initialize(ctx=contexts)
    net.hybridize()
    for parameter, value in zip(net.collect_params().values(), START, strict=True):
        parameter.set_data(mx.nd.array(value.T))
    trainer = mx.gluon.Trainer(net.collect_params(), "sgd", {"learning_rate": 0.1, "momentum": 0.9}, kvstore=store)
    for start in [0, 12, 24, 36] * 5:
        own = slice(start + store.rank, start + 12, store.num_workers)
        with mx.autograd.record():
            parts = zip(
                *(mx.gluon.utils.split_and_load(mx.nd.array(a[own]), contexts) for a in (X, Y)), strict=True
            )
            losses = [mx.gluon.loss.SoftmaxCELoss()(net(x), y) for x, y in parts]
        mx.autograd.backward(losses)
        trainer.step(12)
    return [parameter.data(contexts[0]).asnumpy() for parameter in net.collect_params().values()]


ways = fit, custom_loop, estimator, solver, gluon
np.savez(f"rank-{rank}", **{way.__name__: np.concatenate([np.ravel(x) for x in way()]) for way in ways})

"""Compiled models: the names, the order and the values of what `fit`, `evaluate` and their kin report."""

import numpy as np


def wave(*shape, pace=0.9):
    return np.cos(np.arange(np.prod(shape)) * pace).reshape(shape).astype("float32")


X, VALUES, WEIGHTS = wave(5, 2), wave(5, 1, pace=2.0), wave(5) + 1.5
LABELS = np.array([0, 1, 2, 2, 1])
TOKENS = np.array([[3, 1, 0, 0], [0, 2, 0, 4], [1, 1, 1, 0]])
QUIET = {"verbose": 0, "shuffle": False}


def cases(keras):
    layers, found = keras.layers, {}

    def case(function):
        found[function.__name__] = function

    def filled(model):
        model.set_weights([wave(*x.shape, pace=1.3 + at) * 0.6 for at, x in enumerate(model.get_weights())])
        return model

    def stack(*parts, shape=(2,), loss="mse", **options):
        model = filled(keras.Sequential([layers.InputLayer(shape), *parts]))
        model.compile(keras.optimizers.SGD(0.1), loss, **options)
        return model

    def forked(as_dict=False, **options):
        x = layers.Input((2,))
        outputs = [layers.Dense(1, name="z")(x), layers.Dense(3, activation="softmax", name="a")(x)]
        model = filled(keras.Model(x, {"p": outputs[0], "q": outputs[1]} if as_dict else outputs))
        losses = ["mse", "sparse_categorical_crossentropy"]
        model.compile(keras.optimizers.SGD(0.1), {"p": losses[0], "q": losses[1]} if as_dict else losses, **options)
        return model

    def masked(last, **options):
        return stack(layers.Embedding(5, 2, mask_zero=True), last, shape=(4,), **options)

    def is_keras_3():
        return getattr(keras, "__version__", "2").startswith("3")

    def mean(x):
        return (keras.backend.mean if hasattr(keras.backend, "mean") else keras.ops.mean)(x)

    def unequal_batches():
        while True:
            yield X[:4], VALUES[:4]
            yield X[4:], VALUES[4:]

    @case
    def names_in_history():
        named = ["accuracy", "sparse_categorical_crossentropy"]
        model = stack(layers.Dense(3, activation="softmax"), loss=named[1], metrics=named, weighted_metrics=["acc"])
        return model.fit(X, LABELS, 2, 2, sample_weight=WEIGHTS, validation_split=0.4, **QUIET).history

    @case
    def a_metric_that_is_also_weighted():
        model = stack(layers.Dense(1), metrics=["mae"], weighted_metrics=["mae"])
        history = model.fit(X, VALUES, sample_weight=WEIGHTS, **QUIET).history
        return history, model.evaluate(X, VALUES, sample_weight=WEIGHTS, verbose=0)

    @case
    def several_outputs():
        model = forked(metrics={"z": ["mae"], "a": ["accuracy"]}, loss_weights=[3.0, 0.5])
        history = model.fit(X, [VALUES, LABELS], 2, **QUIET).history
        return history, model.evaluate(X, [VALUES, LABELS], 2, verbose=0)

    @case
    def as_many_metrics_as_outputs():
        return forked(metrics=["mae", "accuracy"]).fit(X, [VALUES, LABELS], **QUIET).history

    @case
    def outputs_in_a_dict():
        return forked(as_dict=True).fit(X, {"p": VALUES, "q": LABELS}, **QUIET).history

    @case
    def accuracy_under_binary_crossentropy():
        model = stack(layers.Dense(3, activation="sigmoid"), loss="binary_crossentropy", metrics=["accuracy"])
        return model.evaluate(X, np.eye(3)[LABELS], verbose=0)

    @case
    def accuracy_of_a_regression():
        return stack(layers.Dense(1), metrics=["accuracy"]).evaluate(X * 3, np.ones((5, 1)), verbose=0)

    @case
    def own_functions_on_a_vector_of_targets():
        def distance(y_true, y_pred):
            return mean(abs(y_true - y_pred))

        return stack(layers.Dense(1), loss=distance, metrics=[distance]).evaluate(X, VALUES[:, 0], verbose=0)

    @case
    def masked_loss_and_metrics():
        metrics = ["mae", keras.metrics.RootMeanSquaredError(), keras.metrics.Precision(0.2)]
        model = masked(layers.Dense(1, activation="sigmoid"), metrics=metrics)
        return model.evaluate(TOKENS, wave(3, 4, 1) > 0, 2, verbose=0)

    @case
    def masked_and_weighted():
        mode = {} if is_keras_3() else {"sample_weight_mode": "temporal"}
        model = masked(layers.Dense(1), weighted_metrics=["mae"], **mode)
        return model.fit(TOKENS, wave(3, 4, 1), epochs=2, sample_weight=wave(3, 4) + 1, **QUIET).history

    @case
    def class_weights_and_validation():
        model = stack(layers.Dense(3, activation="softmax"), loss="sparse_categorical_crossentropy")
        return model.fit(X, LABELS, class_weight={0: 5.0, 1: 2.0, 2: 0.5}, validation_split=0.4, **QUIET).history

    @case
    def class_and_sample_weights():
        model = stack(layers.Dense(3, activation="softmax"), loss="sparse_categorical_crossentropy")
        return model.train_on_batch(X, LABELS, sample_weight=WEIGHTS, class_weight={0: 5.0, 1: 2.0, 2: 0.5})

    @case
    def class_weights_in_an_array():
        model = stack(layers.Dense(3, activation="softmax"), loss="sparse_categorical_crossentropy")
        return model.fit(X, LABELS, class_weight=np.array([5.0, 2.0, 0.5]), **QUIET).history

    @case
    def a_loss_that_is_not_reduced():
        model = stack(layers.Dense(1), loss=keras.losses.MeanSquaredError(reduction="none"))
        model.train_on_batch(X, VALUES)
        return model.get_weights()

    @case
    def an_added_loss_for_each_sample():
        class Penalty(layers.Layer):
            def call(self, x):
                self.add_loss(x[:, 0] ** 2)
                return x

        model = stack(layers.Dense(1), Penalty())
        model.train_on_batch(X, VALUES)
        return model.get_weights()

    @case
    def an_activity_penalty():
        model = stack(layers.Dense(1, activity_regularizer=keras.regularizers.l2(0.1)))
        return model.fit(X, VALUES, 2, **QUIET).history

    @case
    def labels_that_do_not_sum_to_one():
        model = stack(layers.Dense(3, activation="softmax"), loss="categorical_crossentropy")
        return model.train_on_batch(X, wave(5, 3) > 0.5), model.get_weights()

    @case
    def frozen_after_compile():
        model = stack(layers.Dense(2), layers.Dense(1))
        model.layers[-1].trainable = False
        return [model.train_on_batch(X, VALUES) for _ in range(2)]

    @case
    def batches_one_by_one():
        model = stack(layers.Dense(1), metrics=["mae"])
        model.evaluate(X, VALUES * 9, verbose=0)
        return [model.train_on_batch(X, VALUES), model.test_on_batch(X[:2], VALUES[:2])]

    @case
    def batches_without_a_reset():
        model = stack(layers.Dense(1), metrics=["mae"])
        return [model.train_on_batch(X[:n], VALUES[:n], reset_metrics=False) for n in (5, 2)]

    @case
    def logs_of_batches():
        seen = []

        class Recorder(keras.callbacks.Callback):
            def on_batch_end(self, batch, logs=None):
                seen.append({name: float(value) for name, value in logs.items()})

        stack(layers.Dense(1), metrics=["mae"]).fit(X, VALUES, 2, callbacks=[Recorder()], **QUIET)
        return seen

    @case
    def a_generator_of_unequal_batches():
        model = stack(layers.Dense(1), metrics=["mae"])
        history = model.fit(unequal_batches(), steps_per_epoch=2, **QUIET).history
        return history, model.evaluate(unequal_batches(), steps=2, verbose=0)

    @case
    def steps_over_arrays():
        model = stack(layers.Dense(1))
        history = model.fit(X, VALUES, epochs=2, steps_per_epoch=3, **QUIET).history
        return history, model.predict(X, steps=3, verbose=0)

    @case
    def fewer_steps_than_batches():
        return stack(layers.Dense(1)).fit(X, VALUES, 2, epochs=3, steps_per_epoch=2, **QUIET).history

    @case
    def a_list_of_one_input():
        return keras.Sequential([layers.Activation("relu")]).predict([X], verbose=0)

    @case
    def arguments_of_compile_by_position():
        model = filled(keras.Sequential([layers.InputLayer((2,)), layers.Dense(1)]))
        model.compile("sgd", "mse", *([[2.0], ["mae"]] if is_keras_3() else [["mae"], [2.0]]))
        return model.evaluate(X, VALUES, verbose=0)

    @case
    def names_of_functions_and_classes():
        def myError(y_true, y_pred):
            return mean(y_pred)

        given = ["MSE", myError, lambda y_true, y_pred: mean(y_pred), keras.losses.mean_absolute_error]
        return sorted(stack(layers.Dense(1), metrics=given).fit(X, VALUES, **QUIET).history)

    @case
    def names_in_capitals():
        model = stack(layers.Dense(1, activation="sigmoid"), metrics=["Accuracy", "AUC"])
        return model.fit(X, VALUES > 0, **QUIET).history

    @case
    def compiled_again_with_one_optimizer():
        model, optimizer = stack(layers.Dense(1)), keras.optimizers.SGD(0.1, 0.9)
        for _ in range(2):
            model.compile(optimizer, "mse")
            model.train_on_batch(X, VALUES)
        return model.get_weights()

    @case
    def an_epoch_that_is_cut_short():
        class Stop(keras.callbacks.Callback):
            def on_batch_end(self, batch, logs=None):
                self.model.stop_training = True

        model = stack(layers.Dense(1))
        return sorted(model.fit(X, VALUES, 2, 2, callbacks=[Stop()], validation_data=(X, VALUES), **QUIET).history)

    @case
    def own_step_that_reports_its_last_loss():
        class Net(keras.Model):
            def test_step(self, data):
                loss = self.compute_loss(data[0], data[1], self(data[0]))
                return {"loss": loss}

        x = layers.Input((2,))
        model = filled(Net(x, layers.Dense(1)(x)))
        model.compile("sgd", "mse")
        return None if is_keras_3() else model.evaluate(X, VALUES, 2, verbose=0)

    @case
    def the_rate_of_a_schedule():
        model = stack(layers.Dense(1))
        model.compile(keras.optimizers.SGD(keras.optimizers.schedules.ExponentialDecay(0.1, 1, 0.5)), "mse")
        return model.fit(X, VALUES, 2, **QUIET).history, float(np.asarray(model.optimizer.learning_rate))

    @case
    def outputs_of_a_subclass():
        class Net(keras.Model):
            def __init__(self):
                super().__init__()
                self.last = layers.Dense(1)

            def call(self, x):
                return [self.last(x), self.last(-x)]

        model = Net()
        model.compile("sgd", ["mse", "mae"], metrics=[["mae"], ["mae"]])
        return sorted(model.fit(X, [VALUES, VALUES], **QUIET).history)

    @case
    def a_batch_that_is_all_masked():
        return masked(layers.Dense(1)).test_on_batch(TOKENS * 0, wave(3, 4, 1))

    @case
    def fewer_steps_than_a_sequence_has():
        class Rows(keras.utils.Sequence):
            def __len__(self):
                return 5

            def __getitem__(self, index):
                return X[index : index + 1], VALUES[index : index + 1]

        return stack(layers.Dense(1)).fit(Rows(), steps_per_epoch=2, epochs=4, **QUIET).history

    @case
    def an_output_without_a_loss():
        model = forked()
        model.compile("sgd", ["mse", None])
        return model.fit(X, [VALUES, LABELS] if is_keras_3() else {"z": VALUES}, **QUIET).history

    @case
    def own_functions_under_a_mask():
        def distance(y_true, y_pred):
            return abs(y_true - y_pred)[..., 0]

        return masked(layers.Dense(1), loss=distance, metrics=[distance]).evaluate(TOKENS, wave(3, 4, 1), verbose=0)

    @case
    def weighted_counts():
        counts = [keras.metrics.AUC(name="auc"), keras.metrics.Precision(name="p"), "mse"]
        model = stack(layers.Dense(1, activation="sigmoid"), loss="binary_crossentropy", weighted_metrics=counts)
        return [model.evaluate(X, LABELS % 2, 2, 0, WEIGHTS * scale) for scale in (1, 0)]

    return found

"""Short programs as users write them, from the model's making to its training and its file."""

import copy
import os
import pickle
import tempfile

import numpy as np

from tests.dialects.running import fill, new_input
from tests.layers.layer_cases import wave

TOLERANCE = 1e-3
X, Y = wave((6, 3), "x"), wave((6, 2), "y")
LABELS = np.array([0, 1, 1, 0, 1, 2])
TOKENS = np.array([[3, 1, 0, 0], [2, 2, 4, 0], [1, 0, 0, 0], [4, 3, 2, 1]], "int32")
IN_ORDER = {"batch_size": 4, "shuffle": False, "verbose": 0}


def cases(keras):
    L, K, ops, found = keras.layers, keras.backend, getattr(keras, "ops", keras.backend), {}

    def case(function):
        found[function.__name__] = function

    def is_keras_3():
        return keras.__version__ > "3"

    def sgd():
        return keras.optimizers.SGD(0.1, 0.5)

    def compiled(model, loss="mse", **options):
        model.compile(sgd(), loss, **options)
        return model

    def chain(shape, *layers, **options):
        x = y = new_input(keras, shape, **options)
        for layer in layers:
            y = layer(y)
        return fill(keras, keras.Model(x, y))

    def trained(model, x, y, **options):
        """The history, the weights and the predictions after two epochs."""
        history = model.fit(x, y, epochs=2, **dict(IN_ORDER, **options)).history
        return history, model.get_weights(), model.predict(x, batch_size=options.get("batch_size"), verbose=0)

    def reloaded(model, suffix=None, **options):
        with tempfile.TemporaryDirectory() as folder:
            path = os.path.join(folder, "model" + (suffix or (".keras" if is_keras_3() else ".h5")))
            model.save(path)
            return keras.models.load_model(path, **options)

    def tuned(connect):
        base = chain((3, 3, 1), L.Conv2D(2, 2), L.BatchNormalization(momentum=0.5), L.Activation("tanh"))
        base.trainable = False
        head = chain((2, 2, 2), L.GlobalAveragePooling2D(), L.Dense(3, activation="softmax"))
        x = keras.Input((3, 3, 1))
        model, seen = keras.Model(x, head(connect(base, x))), []
        for _ in range(2):
            compiled(model, "sparse_categorical_crossentropy", metrics=["accuracy"])
            seen.append(trained(model, wave((6, 3, 3, 1), "x"), LABELS))
            base.trainable = True
        return seen

    @case
    def fine_tuning():
        return tuned(lambda base, x: base(x))

    @case
    def fine_tuning_in_inference_mode():
        return tuned(lambda base, x: base(x, training=False))

    @case
    def fine_tuning_from_an_inner_output():
        base = chain((3,), L.Dense(2), L.BatchNormalization(momentum=0.5, name="norm"), L.Dense(1))
        head = L.Dense(2, kernel_initializer="ones")(base.get_layer("norm").output)
        for layer in base.layers:
            layer.trainable = False
        return trained(compiled(keras.Model(base.input, head)), X, Y, validation_split=0.3)

    def adversaries(toggles):
        maker = chain((2,), L.Dense(3), L.BatchNormalization(momentum=0.5))
        judge = chain((3,), L.Dense(2), L.BatchNormalization(momentum=0.5), L.Dense(1, activation="sigmoid"))
        compiled(judge, "binary_crossentropy", metrics=["accuracy"])
        judge.trainable = False
        noise = keras.Input((2,))
        both, seen = compiled(keras.Model(noise, judge(maker(noise))), "binary_crossentropy"), []
        for _ in range(2):
            judge.trainable = toggles
            seen.append(judge.train_on_batch(X, np.ones((6, 1))))
            seen.append(judge.train_on_batch(maker.predict(Y, verbose=0), np.zeros((6, 1))))
            judge.trainable = False
            seen.append(both.train_on_batch(Y, np.ones((6, 1))))
        judge.trainable = True
        return seen, maker.get_weights(), judge.get_weights()

    @case
    def a_gan():
        return adversaries(False)

    @case
    def a_gan_that_toggles_trainable():
        return adversaries(True)

    @case
    def sequence_to_sequence():
        source, target, embed = keras.Input((None,)), keras.Input((None,)), L.Embedding(5, 2, mask_zero=True)
        states = L.LSTM(2, return_state=True)(embed(source))[1:]
        decoder = L.LSTM(2, return_sequences=True, return_state=True)
        scores = L.Dense(5, activation="softmax")(decoder(embed(target), initial_state=list(states))[0])
        model = fill(keras, keras.Model([source, target], scores))
        compiled(model, "categorical_crossentropy", metrics=["accuracy"])
        seen = trained(model, [TOKENS, TOKENS[::-1]], np.eye(5)[TOKENS[::-1]], batch_size=3)
        given = [keras.Input((2,)), keras.Input((2,))]
        step = keras.Model([target, *given], list(decoder(embed(target), initial_state=given)))
        start = keras.Model(source, list(states)).predict(TOKENS, verbose=0)
        again = reloaded(model).predict([TOKENS, TOKENS], verbose=0)
        return seen, step.predict([TOKENS[:, :2], *start], verbose=0), again

    @case
    def a_tagger():
        both = L.Bidirectional(L.LSTM(2, return_sequences=True))
        scores = L.TimeDistributed(L.Dense(5, activation="softmax"))
        model = chain((4,), L.Embedding(5, 2, mask_zero=True), both, scores)
        compiled(model, "sparse_categorical_crossentropy", metrics=["accuracy"])
        return trained(model, TOKENS, TOKENS[..., None], batch_size=3)

    @case
    def a_stateful_forecast():
        layer = L.LSTM(2, stateful=True)
        model, x, seen = compiled(chain((2, 1), layer, L.Dense(2), batch_size=2)), wave((6, 2, 1), "x"), []
        seen.append(trained(model, x, Y, batch_size=2))
        seen.append(reloaded(model).predict(x, batch_size=2, verbose=0))
        layer.reset_states()
        return seen, model.evaluate(x, Y, batch_size=2, verbose=0), model.predict_on_batch(x[:2])

    def autoencoder():
        x = keras.Input((3,))
        mean, spread = L.Dense(2)(x), L.Dense(2)(x)
        code = L.Lambda(lambda pair: pair[0] + ops.exp(pair[1] / 2) * 0.3, output_shape=(2,))([mean, spread])
        return x, mean, spread, L.Dense(3, activation="sigmoid")(code)

    def divergence(mean, spread):
        return -0.5 * ops.sum(1 + spread - ops.square(mean) - ops.exp(spread), axis=-1)

    @case
    def a_vae_with_an_added_loss():
        x, mean, spread, y = autoencoder()
        model = fill(keras, keras.Model(x, y))
        model.add_loss(ops.mean(3 * keras.losses.binary_crossentropy(x, y) + divergence(mean, spread)))
        return trained(compiled(model, None), abs(X), None, validation_data=(abs(X), None))

    @case
    def a_vae_with_a_closure():
        x, mean, spread, y = autoencoder()
        model = fill(keras, keras.Model(x, y))
        compiled(model, lambda a, b: keras.losses.binary_crossentropy(a, b) + divergence(mean, spread))
        return trained(model, abs(X), abs(X))

    @case
    def a_layer_that_adds_a_loss_and_a_metric():
        class Penalty(L.Layer):
            def call(self, x):
                self.add_loss(ops.mean(ops.square(x)))
                if not is_keras_3():
                    options = {} if keras.__version__ == "2.3.1" else {"aggregation": "mean"}
                    self.add_metric(ops.mean(x), name="level", **options)
                return x

        return trained(compiled(chain((3,), L.Dense(2), Penalty(), L.Dense(2))), X, Y)

    class Pooling(L.Layer):
        def __init__(self, gain=1.0, **options):
            super().__init__(**options)
            self.gain, self.supports_masking = gain, True

        def build(self, shape):
            rules = {"regularizer": keras.regularizers.l2(0.1), "constraint": keras.constraints.MaxNorm(0.3)}
            self.query = self.add_weight(name="query", shape=(int(shape[-1]),), initializer="ones", **rules)
            super().build(shape)

        def call(self, x, mask=None):
            scores = ops.exp(self.gain * ops.sum(x * self.query, -1))
            scores = scores if mask is None else scores * ops.cast(mask, "float32")
            return ops.sum(x * ops.expand_dims(scores / ops.sum(scores, 1, keepdims=True), -1), 1)

        def compute_mask(self, inputs, mask=None):
            return None

        def compute_output_shape(self, shape):
            return shape[0], shape[-1]

        def get_config(self):
            return dict(super().get_config(), gain=self.gain)

    @case
    def a_layer_of_ones_own_trains_on_from_its_file():
        model = chain((4,), L.Embedding(5, 2, mask_zero=True), L.GRU(2, return_sequences=True), Pooling(2.0))
        first = trained(compiled(model), TOKENS, Y[:4], batch_size=3)
        return first, trained(reloaded(model, custom_objects={"Pooling": Pooling}), TOKENS, Y[:4], batch_size=3)

    @case
    def a_cell_of_ones_own():
        class Cell(L.Layer):
            state_size = 2

            def build(self, shape):
                self.gain = self.add_weight(
                    name="gain", shape=(2,), initializer="ones", regularizer=keras.regularizers.l2()
                )
                self.built = True

            def call(self, x, states):
                y = ops.tanh(x + states[0] * self.gain)
                return y, [y]

        return trained(compiled(chain((4,), L.Embedding(5, 2, mask_zero=True), L.RNN(Cell()))), TOKENS, Y[:4])

    @case
    def what_own_functions_are_given():
        seen = {}

        def spy(name):
            def function(y_true, y_pred):
                seen[name] = str(getattr(y_true.dtype, "name", y_true.dtype)), len(y_true.shape)
                return ops.mean(y_pred, -1)

            return function

        class Loss(keras.losses.Loss):
            def call(self, y_true, y_pred):
                return spy("class")(y_true, y_pred)

        results = []
        for dtype in "int64", "uint8", "bool", "float64":
            for loss in spy("loss"), Loss():
                model = compiled(chain((3,), L.Dense(1)), loss, metrics=[spy("metric")])
                model.evaluate(X, LABELS.astype(dtype), verbose=0)
            results.append(dict(seen))
        return results

    @case
    def a_siamese_network():
        tower = chain((3,), L.Dense(2, kernel_regularizer="l2"), L.BatchNormalization(momentum=1.0))
        pair = [keras.Input((3,)), keras.Input((3,))]
        distance = L.Lambda(lambda x: ops.sum(ops.square(x[0] - x[1]), 1, keepdims=True), output_shape=(1,))
        model = keras.Model(pair, distance([tower(x) for x in pair]))
        return trained(compiled(model), [X, X[::-1]], Y[:, 0])

    @case
    def penalties_of_a_model_that_is_used_twice():
        encoder = chain((3,), L.Dense(2, activity_regularizer=keras.regularizers.l1(0.1)))
        decoder = chain((2,), L.Dense(3, kernel_regularizer="l2"))
        x = keras.Input((3,))
        model = keras.Model(x, decoder(encoder(x)))
        return trained(compiled(model), X, X), compiled(encoder).evaluate(X, Y, verbose=0)

    def forked():
        x = keras.Input((3,), name="x")
        shared = L.Dense(2, activation="tanh")(x)
        outputs = [L.Dense(3, activation="softmax", name="kind")(shared), L.Dense(2, name="box")(shared)]
        losses = {"kind": "sparse_categorical_crossentropy", "box": keras.losses.MeanSquaredError()}
        options = {"loss_weights": {"kind": 1.0, "box": 0.3}, "metrics": {"kind": "accuracy", "box": "mae"}}
        return compiled(fill(keras, keras.Model(x, outputs)), losses, **options)

    @case
    def several_outputs_train_on_from_their_file():
        model = forked()
        first = trained(model, X, [LABELS, Y], validation_split=0.3)
        model = reloaded(model)
        return first, trained(model, X, [LABELS, Y], batch_size=3), model.evaluate(X, [LABELS, Y], verbose=0)

    @case
    def order_of_the_history():
        model = compiled(chain((3,), L.Dense(2)), metrics=["mse", "accuracy", "mae"])
        history = model.fit(X, Y, validation_data=(X, Y), **IN_ORDER).history
        return list(history), list(model.evaluate(X, Y, verbose=0, return_dict=True))

    @case
    def order_of_the_history_of_several_outputs():
        return list(forked().fit(X, [LABELS, Y], validation_split=0.3, **IN_ORDER).history)

    @case
    def order_of_the_history_with_a_rate():
        model, callback = compiled(chain((3,), L.Dense(2)), metrics=["mae"]), keras.callbacks.ReduceLROnPlateau()
        return list(model.fit(X, Y, validation_data=(X, Y), callbacks=[callback], **IN_ORDER).history)

    @case
    def a_distributed_model():
        frame = chain((3,), L.Dense(2, kernel_regularizer="l2"), L.BatchNormalization(momentum=1.0))
        x = keras.Input((2, 3))
        model = keras.Model(x, chain((2, 2), L.SimpleRNN(2))(L.TimeDistributed(frame)(x)))
        return trained(compiled(model), wave((6, 2, 3), "x"), Y)

    @case
    def a_distributed_model_that_is_frozen():
        frame = chain((3,), L.Dense(2), L.BatchNormalization(momentum=0.5))
        x, wrapper = keras.Input((2, 3)), L.TimeDistributed(frame)
        wrapper.trainable = False
        model = keras.Model(x, chain((2, 2), L.SimpleRNN(2))(wrapper(x)))
        return trained(compiled(model), wave((6, 2, 3), "x"), Y)

    @case
    def a_hierarchy_of_sentences():
        sentence, x = chain((4,), L.Embedding(5, 2, mask_zero=True), L.GRU(2)), keras.Input((2, 4))
        model = keras.Model(x, chain((2, 2), L.GRU(2))(L.TimeDistributed(sentence)(x)))
        return trained(compiled(model), TOKENS.reshape(2, 2, 4), Y[:2])

    @case
    def pretrained_embeddings():
        table = L.Embedding(5, 2, weights=[wave((5, 2), "table")], trainable=False)
        model = keras.Sequential([table, L.GlobalAveragePooling1D(), L.Dense(2, kernel_initializer="ones")])
        return trained(compiled(model), TOKENS, Y[:4])

    def resumed(make, suffix=None):
        model = chain((3,), L.Dense(2), L.BatchNormalization(momentum=0.5), L.Dense(2))
        model.layers[1].trainable = False
        model.compile(make(), "mse", metrics=["mae"])
        trained(model, X, Y)
        return trained(reloaded(model, suffix), X, Y)

    found["going on with RMSprop"] = lambda: resumed(lambda: keras.optimizers.RMSprop(0.01))
    found["going on with Adagrad from HDF5"] = lambda: resumed(lambda: keras.optimizers.Adagrad(0.1), ".h5")

    @case
    def a_frozen_base_is_saved_and_thawed():
        base, x = chain((3,), L.Dense(2), L.BatchNormalization(momentum=0.5), L.Dense(2)), keras.Input((3,))
        model = keras.Model(x, chain((2,), L.Dense(2))(base(x)))
        base.trainable = False
        trained(compiled(model), X, Y)
        model = reloaded(model)
        flags = [layer.trainable for layer in (model.layers[1], *model.layers[1].layers[1:])]
        return flags, len(model.trainable_weights), trained(model, X, Y)

    @case
    def a_model_is_copied_and_pickled():
        model = compiled(chain((2, 1), L.GRU(2, activation="hard_sigmoid")))
        x = wave((6, 2, 1), "x")
        return [trained(twin, x, Y) for twin in (copy.deepcopy(model), pickle.loads(pickle.dumps(model)))]

    @case
    def a_target_network():
        model = compiled(chain((3,), L.Dense(2), L.BatchNormalization(momentum=0.5), L.Dense(2)))
        twins = [keras.models.clone_model(model), keras.models.model_from_json(model.to_json())]
        model.train_on_batch(X, Y)
        for twin in twins:
            twin.set_weights(model.get_weights())
        return [twin.predict(X, verbose=0) for twin in twins]

    @case
    def a_subclass():
        class Net(keras.Model):
            def __init__(self):
                super().__init__()
                self.dense = L.Dense(2, kernel_initializer=keras.initializers.Constant(0.3))
                self.norm = L.BatchNormalization(momentum=0.5)

            def call(self, x):
                return self.norm(self.dense(x))

        return trained(compiled(Net(), metrics=["mae"]), X, Y, validation_data=(X, Y))

    @case
    def a_step_of_ones_own():
        class Net(keras.Model):
            def test_step(self, data):
                y_pred = self(data[0])
                loss = self.compute_loss(y=data[1], y_pred=y_pred)
                if is_keras_3():
                    self.metrics[0].update_state(loss)
                return dict(self.compute_metrics(None, data[1], y_pred, None), double=2 * loss)

        inner = chain((3,), L.Dense(2))
        model = compiled(Net(inner.input, inner.output), metrics=["mae"])
        return model.evaluate(X, Y, batch_size=4, verbose=0, return_dict=True)

    @case
    def a_model_that_is_wired_up_in_two_phases():
        try:
            K.set_learning_phase(0)
            base, x = chain((3,), L.BatchNormalization(momentum=1.0)), keras.Input((3,))
            K.set_learning_phase(1)
            outer, again = keras.Model(x, base(x)), keras.Model(x, base.layers[1](x))
            return [model.predict(X, verbose=0) for model in (base, outer, again)]
        finally:
            K.clear_session()

    @case
    def a_model_that_is_thawed_after_compile():
        judge = chain((3,), L.BatchNormalization(momentum=0.5))
        model = keras.Sequential([judge, chain((3,), L.Dense(2))])
        judge.trainable = False
        compiled(model)
        judge.trainable = True
        return [model.train_on_batch(X, Y) for _ in range(2)], model.get_weights()

    @case
    def a_subclass_that_takes_any_keyword():
        class Net(keras.Model):
            def __init__(self):
                super().__init__()
                self.inner = chain((3,), L.Dense(2), L.BatchNormalization(momentum=0.5))

            def call(self, x, **options):
                return self.inner(x)

        model = compiled(Net())
        model(X)
        return trained(model, X, Y)

    @case
    def early_stopping_with_a_generator():
        def batches():
            while True:
                yield from ((X[at : at + 3], Y[at : at + 3]) for at in (0, 3))

        model = compiled(chain((3,), L.Dense(2)), metrics=["mae"])
        stop = keras.callbacks.EarlyStopping(patience=1, restore_best_weights=True)
        options = {"steps_per_epoch": 2, "epochs": 5, "validation_data": (X, -Y), "verbose": 0}
        history = model.fit(batches(), callbacks=[stop], **options).history
        return list(history), history, model.get_weights()

    @case
    def a_transformer_block():
        class Block(L.Layer):
            def __init__(self):
                super().__init__()
                ones = {"kernel_initializer": keras.initializers.Constant(0.3)}
                self.heads, self.norm = L.MultiHeadAttention(1, 2, **ones), L.LayerNormalization(epsilon=0.1)

            def call(self, x):
                return self.norm(x + self.heads(x, x))

        model = chain((4,), L.Embedding(5, 3, mask_zero=True), Block(), L.GlobalAveragePooling1D(), L.Dense(2))
        return trained(compiled(model), TOKENS, Y[:4])[::2]

    @case
    def a_rate_and_a_weight_that_a_callback_changes():
        weight = K.variable(0.0)

        def anneal(epoch, logs):
            K.set_value(weight, epoch + 1.0)
            K.set_value(model.optimizer.lr, 0.1 / (epoch + 1))

        model = compiled(forked(), ["sparse_categorical_crossentropy", "mse"], loss_weights=[1.0, weight])
        return trained(model, X, [LABELS, Y], callbacks=[keras.callbacks.LambdaCallback(on_epoch_begin=anneal)])

    @case
    def a_saliency_map():
        model = chain((3,), L.Dense(2), L.BatchNormalization(), L.Dense(2, activation="softmax"))
        slope = K.gradients(K.mean(model.output[:, 0]), model.input)[0]
        return K.function([model.input], [slope / (K.sqrt(K.mean(K.square(slope))) + 1e-5)])([X])

    @case
    def a_layer_is_popped_and_replaced():
        model = keras.Sequential([L.Dense(2, input_shape=(3,)), L.Dense(4)])
        compiled(fill(keras, model)).predict(X, verbose=0)
        model.pop()
        model.add(L.Dense(2, kernel_initializer="ones"))
        return trained(compiled(model), X, Y)

    def branching():
        x, z = keras.Input((3,), name="x"), keras.Input((3,), name="z")
        deep = L.Dense(2, name="d")(L.Dense(3, name="c")(L.Dense(4, name="b")(x)))
        y = L.Concatenate(name="join")([L.Dense(1, name="a")(z), deep, L.Dense(2, name="e")(x)])
        return keras.Model([x, z], [L.Dense(1, name="y")(y), L.Dense(1, name="side")(deep)])

    @case
    def order_of_branches():
        model = branching()
        return [[layer.name for layer in x.layers] for x in (model, reloaded(model))]

    @case
    def the_list_of_layers_is_popped():
        model = chain((3,), L.Dense(2), L.Dense(4))
        model.layers.pop()
        cut = keras.Model(model.input, model.layers[-1].output)
        return len(model.layers), cut.predict(X, verbose=0), model.predict(X, verbose=0)

    @case
    def the_list_of_a_stack_is_popped():
        model = fill(keras, keras.Sequential([L.Dense(2, input_shape=(3,)), L.Dense(4)]))
        model.layers.pop()
        return len(model.layers), model.predict(X, verbose=0)

    @case
    def a_regularizer_is_set_after_building():
        model = chain((3,), L.Dense(2))
        model.layers[1].kernel_regularizer = keras.regularizers.l2(1.0)
        twin = keras.models.model_from_json(model.to_json())
        twin.set_weights(model.get_weights())
        return [compiled(x).evaluate(X, Y, verbose=0) for x in (model, twin)]

    @case
    def a_vector_of_inputs():
        return trained(compiled(chain((1,), L.Dense(1))), X[:, 0], Y[:, 0])

    @case
    def a_loss_of_features_from_a_frozen_model():
        judge = chain((2,), L.Dense(2, kernel_regularizer="l2"), L.BatchNormalization(momentum=1.0))
        judge.trainable = False
        model = chain((3,), L.Dense(2))
        return trained(compiled(model, lambda a, b: ops.mean(ops.square(judge(a) - judge(b)), -1)), X, Y)

    @case
    def a_loss_that_is_an_output():
        x, target = keras.Input((3,)), keras.Input((2,))
        error = L.Lambda(lambda pair: ops.sum(ops.square(pair[0] - pair[1]), -1, keepdims=True), name="error")
        model = fill(keras, keras.Model([x, target], error([L.Dense(2)(x), target])))
        return trained(compiled(model, {"error": lambda y_true, y_pred: y_pred}), [X, Y], np.zeros(6))

    @case
    def penalties_of_an_embedding():
        rules = {"embeddings_regularizer": "l2", "embeddings_constraint": keras.constraints.UnitNorm(axis=1)}
        return trained(compiled(chain((4,), L.Embedding(5, 2, **rules), L.GlobalMaxPooling1D())), TOKENS, Y[:4])

    @case
    def fitting_twice():
        model = compiled(chain((3,), L.Dense(2)))
        first = model.fit(X, Y, epochs=2, **IN_ORDER)
        second = model.fit(X, Y, epochs=3, initial_epoch=2, **IN_ORDER)
        return first.history, second.history, second.epoch, model.history is second

    @case
    def a_callback_that_predicts_and_adds_to_the_logs():
        def score(epoch, logs):
            logs["score"] = float(model.predict(X, verbose=0).mean())
            logs["again"] = model.evaluate(X, -Y, verbose=0)[1]

        model = compiled(chain((3,), L.Dense(2)), metrics=["mae"])
        return trained(model, X, Y, callbacks=[keras.callbacks.LambdaCallback(on_epoch_end=score)])

    @case
    def a_callback_that_thaws_a_layer():
        model = chain((3,), L.Dense(2), L.BatchNormalization(momentum=0.5), L.Dense(2))
        model.layers[1].trainable = model.layers[2].trainable = False

        def thaw(epoch, logs):
            model.layers[1].trainable = model.layers[2].trainable = True

        return trained(compiled(model), X, Y, callbacks=[keras.callbacks.LambdaCallback(on_epoch_end=thaw)])

    @case
    def a_stack_without_a_shape_gets_a_mask():
        same = keras.initializers.Constant(0.3)
        recurrent = L.SimpleRNN(2, kernel_initializer=same, recurrent_initializer=same)
        model = keras.Sequential([L.Masking(0.0), L.Dense(2, kernel_initializer=same), recurrent])
        return trained(compiled(model), TOKENS[..., None].astype("float32"), Y[:4])

    @case
    def a_masked_autoencoder():
        layers = L.Masking(), L.GRU(2), L.RepeatVector(4), L.GRU(2, return_sequences=True), L.Dense(1)
        x = TOKENS[..., None] / 4
        return trained(compiled(chain((4, 1), *layers)), x, x)

    @case
    def weights_after_equal_seeds():
        def drawn():
            keras.utils.set_random_seed(1)
            model = keras.Sequential([keras.Input((3,)), L.Dense(4), L.Dropout(0.5)])
            return model, model.get_weights()[0]

        (first, a), (second, b) = drawn(), drawn()
        dropped = [np.asarray(model(X, training=True)) for model in (first, second)]
        return bool((a == b).all()), bool((dropped[0] == dropped[1]).all())

    return found

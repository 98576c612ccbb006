"""What libraries that extend Keras 2 define and read: `get_updates`, and the history of tensors."""

import numpy as np

X = np.sin(np.arange(15.0)).reshape(5, 3)


def cases(keras):
    K = keras.backend

    def network():
        model = keras.Sequential([keras.layers.Dense(2, input_shape=(3,))])
        model.set_weights([X[:2].T, X[0, :2]])
        return model

    def trained(optimizer):
        model = network()
        model.compile(optimizer, "mse")
        model.fit(X, X[:, 1:], batch_size=2, epochs=2, shuffle=False, verbose=0)
        return model.get_weights(), K.get_value(optimizer.iterations)

    class Momentum(keras.optimizers.Optimizer):
        def __init__(self):
            super().__init__()
            self.iterations, self.learning_rate = K.variable(0, dtype="int64"), K.variable(0.1)

        def get_updates(self, loss, params):
            self.updates = [K.update_add(self.iterations, 1)]
            speeds = [K.zeros(K.int_shape(p)) for p in params]
            self.weights = [self.iterations, *speeds]
            for i, gradient in enumerate(self.get_gradients(loss, params)):
                speed = 0.9 * speeds[i] - self.learning_rate * gradient
                self.updates += [K.update(speeds[i], speed), (params[i], params[i] + speed)]
            return self.updates

    class Shrinking(keras.optimizers.RMSprop):
        def get_updates(self, loss, params):
            update = K.update
            K.update = lambda x, new: update(x, new - 0.1 * x if any(x is p for p in params) else new)
            try:
                return super().get_updates(loss, params)
            finally:
                K.update = update

    def in_a_function():
        model, target = network(), K.placeholder((None, 2))
        loss = K.mean(K.square(model.output - target))
        updates = keras.optimizers.RMSprop(0.01).get_updates(loss=loss, params=model.trainable_weights)
        step = K.function([model.input, target], [loss], updates=updates)
        return [step([X, X[:, 1:]]) for _ in range(3)], model.get_weights()

    def history():
        dense = keras.layers.Dense(2, name="dense")
        first, second = (dense(keras.Input((3,), name=name)) for name in "ab")
        dropped, kept = (keras.layers.Dropout(rate)(second) for rate in (0.5, 0.0))
        node = dense._inbound_nodes[1]
        return (
            (second._keras_history[0].name, second._keras_history[1:], first._keras_shape),
            ([layer.name for layer in node.inbound_layers], node.outbound_layer.name),
            [bool(x._uses_learning_phase) for x in (first, dropped, kept)],
        )

    def lambdas_that_run_once():
        x, ys = keras.Input((3,)), []
        for i in range(3):
            ys.append(keras.layers.Lambda(lambda x: x[:, i:])(x))  # noqa: B023
        scale = X[0]
        scale = keras.layers.Lambda(lambda x: x * K.variable(scale))(x)
        ys.append(keras.layers.Lambda(lambda y: y * K.sum(x, 1, True))(scale))
        return keras.Model(x, [*ys, scale]).predict(X, batch_size=2)

    return {
        "lambdas that run once": lambdas_that_run_once,
        "an optimizer of its own": lambda: trained(Momentum()),
        "an extended optimizer": lambda: trained(Shrinking(0.01)),
        "updates in a function": in_a_function,
        "history": history,
    }

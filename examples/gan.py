"""A generative adversarial network that learns to draw clothes, with a `train_step` of its own."""

import numpy as np
from clothes import x_test, x_train

from levada import keras, tf
from levada.keras import layers

NOISE = 32
keras.utils.set_random_seed(0)
cross_entropy = keras.losses.BinaryCrossentropy(from_logits=True)


class Gan(keras.Model):
    def __init__(self):
        super().__init__()
        self.generator = keras.Sequential(
            [layers.Dense(256, "relu"), layers.Dense(784, "sigmoid"), layers.Reshape((28, 28, 1))]
        )
        self.critic = keras.Sequential([layers.Flatten(), layers.Dense(128, "leaky_relu"), layers.Dense(1)])
        self.optimizers = [keras.optimizers.Adam(0.001, beta_1=0.5) for _ in range(2)]

    def draw(self, count):
        return self.generator(tf.random.normal([count, NOISE]))

    def train_step(self, images):
        with tf.GradientTape(persistent=True) as tape:
            real, fake = self.critic(images), self.critic(self.draw(tf.shape(images)[0]))
            losses = {
                "generator": cross_entropy(tf.ones_like(fake), fake),
                "critic": cross_entropy(tf.ones_like(real), real) + cross_entropy(tf.zeros_like(fake), fake),
            }
        for player, loss, optimizer in zip(
            [self.generator, self.critic], losses.values(), self.optimizers, strict=True
        ):
            optimizer.apply(tape.gradient(loss, player.trainable_weights), player.trainable_weights)
        return losses


def distance(images):
    """How far a test image is, on average, from the nearest of `images`. Both blur and sameness raise it."""
    images, tests = np.reshape(images, (-1, 784)), x_test[:200].reshape(-1, 784)
    return np.mean([np.linalg.norm(images - test, axis=1).min() for test in tests])


gan = Gan()
print(f"distance before: {distance(gan.draw(200)):.3f}")
gan.compile()
gan.fit(x_train, batch_size=50, epochs=20, verbose=2)
print(f"distance after: {distance(gan.draw(200)):.3f}")
print(f"distance of the average image: {distance(x_train.mean(axis=0)):.3f}")
keras.utils.save_img("drawn.png", np.hstack(gan.draw(16).numpy()))

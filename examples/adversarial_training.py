"""A custom training loop. One network trains on clean images, and another also on images made to fool it."""

from clothes import x_test, x_train, y_test, y_train

from levada import keras, tf
from levada.keras import layers

STRENGTH = 0.1
keras.utils.set_random_seed(0)
cross_entropy = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
batches = tf.data.Dataset.from_tensor_slices((x_train, y_train)).shuffle(6000).batch(50)


def attack(model, images, labels):
    """The fast gradient sign method: move every pixel a little, in the direction that raises the loss."""
    images = tf.convert_to_tensor(images)
    with tf.GradientTape() as tape:
        tape.watch(images)
        loss = cross_entropy(labels, model(images))
    return tf.clip_by_value(images + STRENGTH * tf.sign(tape.gradient(loss, images)), 0, 1)


def train(hardened):
    model = keras.Sequential([layers.Flatten(), layers.Dense(128, "relu"), layers.Dense(10)])
    optimizer = keras.optimizers.Adam(0.002)

    @tf.function
    def step(images, labels):
        if hardened:
            images = tf.concat([images, attack(model, images, labels)], axis=0)
            labels = tf.concat([labels, labels], axis=0)
        with tf.GradientTape() as tape:
            loss = cross_entropy(labels, model(images, training=True))
        optimizer.apply(tape.gradient(loss, model.trainable_weights), model.trainable_weights)

    for images, labels in batches.repeat(8):
        step(images, labels)
    return model


for name, model in ("plain", train(hardened=False)), ("hardened", train(hardened=True)):
    for kind, images in ("clean", x_test), ("attacked", attack(model, x_test, y_test)):
        print(f"{name} on {kind}: {(model(images).numpy().argmax(axis=1) == y_test).mean():.3f}")

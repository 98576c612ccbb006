"""A convolutional network that tells ten kinds of clothes apart."""

from clothes import x_test, x_train, y_test, y_train

from levada import keras
from levada.keras import layers

keras.utils.set_random_seed(0)
model = keras.Sequential(
    [
        keras.Input((28, 28, 1)),
        layers.Conv2D(16, 3, activation="relu"),
        layers.MaxPooling2D(),
        layers.Conv2D(32, 3, activation="relu"),
        layers.MaxPooling2D(),
        layers.Flatten(),
        layers.Dropout(0.25),
        layers.Dense(10, activation="softmax"),
    ]
)
model.compile(keras.optimizers.Adam(0.005), "sparse_categorical_crossentropy", metrics=["accuracy"])
model.fit(x_train, y_train, batch_size=50, epochs=5, verbose=2)
model.save("clothes.keras")

loss, accuracy = keras.models.load_model("clothes.keras").evaluate(x_test, y_test, batch_size=50, verbose=0)
print(f"test accuracy: {accuracy:.3f}")

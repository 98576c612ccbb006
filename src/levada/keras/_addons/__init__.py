"""What `tensorflow_addons` stands for. The real package needs TensorFlow's internals."""

from levada.keras._addons import layers

__all__ = ["layers"]


def __getattr__(name: str) -> object:
    raise AttributeError(f"Levada lacks `tensorflow_addons.{name}`.")

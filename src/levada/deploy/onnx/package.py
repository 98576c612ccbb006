"""The `onnx` package. Writing needs it, and so does reading an op that the standard defines by other ops."""

from levada.core.extras import how_to_add

try:
    import onnx as onnx
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"This ONNX model needs the onnx package.\n  {how_to_add('onnx')}", name="onnx"
    ) from error

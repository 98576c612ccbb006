"""Operations on the bits of integers."""

from levada import ops
from levada.tf._conventions import binary, lacking, name_functions, unary

__getattr__ = lacking(__name__)

bitwise_and, bitwise_or, bitwise_xor = map(binary, (ops.bitwise_and, ops.bitwise_or, ops.bitwise_xor))
left_shift, right_shift = map(binary, (ops.left_shift, ops.right_shift))
invert = unary(ops.invert)


name_functions(globals())

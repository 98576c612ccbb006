"""Public modules under the names of the private ones that define them."""

from levada.tf import summary as summary_ops_v2  # noqa: F401
from levada.tf._conventions import lacking

__getattr__ = lacking(__name__)

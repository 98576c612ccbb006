"""Public modules under the names of the private ones that define them."""

from levada.core import lazy
from levada.tf import summary

lazy.attach(__name__)

summary_ops_v2 = summary

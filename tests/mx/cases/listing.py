"""Where the cases are, and the short names that they use."""

from pathlib import Path

HERE = Path(__file__).absolute().parent
FILES = "ops.txt", "layers.txt", "edges.txt", "contrib.txt", "modules.py", "programs.py", "states.py"
ALIASES = {
    **{name: f"mxnet.{name}" for name in "autograd gluon image init nd np npx sym".split()},
    **{name: f"mxnet.gluon.{name}" for name in ("loss", "nn", "rnn")},
    "transforms": "mxnet.gluon.data.vision.transforms",
}

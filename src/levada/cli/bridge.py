"""The process that `levada.hpp` and `+levada` start. It reads requests from descriptor 3, and replies on 4."""

import contextlib
import os
import signal
import sys

from levada import __version__
from levada.extend.bridge import Bridge


def main(caller: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The caller decides what Ctrl-C means, and this ends with it.
    if caller == "matlab":
        from levada.extend.matcaffe import COMMANDS

        _allow_python(False)
        bridge = Bridge({**COMMANDS, "allow_python": _allow_python, "version": lambda: __version__})
        bridge.heed_interrupts()
    else:
        from levada.extend.expressions import COMMANDS

        bridge = Bridge(COMMANDS)
    for descriptor in 3, 4:
        os.set_inheritable(descriptor, False)
    with contextlib.suppress(ConnectionError), open(3, "rb") as requests, open(4, "wb") as replies:
        bridge.serve(requests, replies)


def _allow_python(is_allowed: bool = True) -> None:
    from levada.caffe.layer import PythonLayers
    from levada.interop.installing import install

    PythonLayers.allowed = is_allowed
    if is_allowed:
        install(None, 2)  # Such layers import `caffe`.
        sys.path.append(os.getcwd())


if __name__ == "__main__":
    main(sys.argv[1])

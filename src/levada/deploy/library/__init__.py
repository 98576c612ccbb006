"""A model as a library that needs neither Python nor LLVM: for C and C++, or for JavaScript."""

import os
import shutil
from pathlib import Path

from levada.deploy.bounds import FreeShapes
from levada.deploy.library import c, javascript, linking, platforms
from levada.deploy.library.building import build
from levada.deploy.model import Model
from levada.formats import atomic


def write(
    model: Model,
    folder: str | os.PathLike[str],
    platform: platforms.Platform,
    shapes: FreeShapes,
    train: bool = False,
) -> None:
    """Nothing in `folder` is touched until every file has been made. Other files there are left alone."""
    linking.require_linker()
    library = build(model, platform, shapes, train)
    with atomic.scratch() as scratch:
        made = linking.link(library, scratch)
        for name, text in (javascript if platform.target.is_wasm else c).sources(library).items():
            made.append(path := scratch / name)
            path.write_text(text, "utf-8", newline="\n")
        with atomic.together(folder):
            for path in made:
                with atomic.replacing(Path(folder, path.name)) as draft:
                    shutil.copy(path, draft)

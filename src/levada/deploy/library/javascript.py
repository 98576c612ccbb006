"""The loader, the example and the demo page of a WebAssembly module. A model's text is only JSON in them."""

import json
from typing import Any

from levada.deploy.library.building import Library, Signature
from levada.deploy.library.templates import filled


def _described(function: Signature) -> dict[str, Any]:
    """With free sizes, a shape is that at the greatest ones, and `room` is enough elements for any."""
    pairs = zip([*function.inputs.items(), *function.outputs.items()], function.most_elements, strict=True)
    arrays = [
        {"name": name, "dtype": x.dtype.name, "shape": x.dims, "count": x.size, "room": most}
        for (name, x), most in pairs
    ]
    return {"inputs": arrays[: len(function.inputs)], "outputs": arrays[len(function.inputs) :]}


def sources(library: Library) -> dict[str, str]:
    name = library.name
    description = {
        "name": library.model.name,
        "functions": {function.name: _described(function) for function in library.functions},
        "sizes": [{"name": size, "least": x[0], "most": x[-1]} for size, x in library.sizes.items()],
        "labels": list(library.model.labels),
        "errors": library.errors,
        "workspace": library.code.workspace,
        "state": library.state_bytes,
    }
    # A bundler may put the loader inside a page, where "</script>" would end it.
    text = json.dumps(description, indent=2, default=int).replace("<", "\\u003c")
    return {
        f"{name}.model.mjs": filled("loader.mjs", name=name, description=text),
        "example.mjs": filled("example.mjs", name=name),
        "index.html": filled("index.html", name=name),
    }

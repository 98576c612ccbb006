"""Records which of the originals have each public name: `python scripts/record_keras_names.py COLUMN`.

Run it once for each of `MODULES`, with the Python that `tests/dialects/record.py` names. It runs on Python 3.7 too.
The result is evidence of a program's dialect, so a name that is had by just those that have its module is left out.
"""

import contextlib
import importlib
import json
import pkgutil
import sys
import types
from pathlib import Path

TABLE = Path(__file__).parents[1] / "src/levada/interop/keras_names.json"
MODULES = {"2": "keras", "tf1": "tensorflow.keras", "tf2": "tf_keras", "3": "keras", "tf3": "keras._tf_keras.keras"}


def names_in(module, prefix="", depth=3):
    if depth == 2 and sys.argv[1] == "2":
        for found in pkgutil.iter_modules(getattr(module, "__path__", [])):  # Keras 2 leaves some unimported.
            with contextlib.suppress(ImportError):
                importlib.import_module(f"{module.__name__}.{found.name}")
    for name in dir(module):
        value = getattr(module, name, None)
        home = getattr(value, "__name__" if isinstance(value, types.ModuleType) else "__module__", None)
        if name[0] == "_" or not any(word in str(home) for word in ("keras", "tensorflow")):
            continue
        yield prefix + name
        if isinstance(value, types.ModuleType) and depth > 1 and home.endswith(f".{name}") and name != "src":
            yield from names_in(value, f"{prefix}{name}.", depth - 1)


def main(column, scratch=Path("keras_names")):
    """Each run leaves its column in `scratch`, and the last one writes the table."""
    scratch.mkdir(exist_ok=True)
    (scratch / column).write_text("\n".join(names_in(importlib.import_module(MODULES[column]))))
    if not all((scratch / column).exists() for column in MODULES):
        return
    columns = {column: set((scratch / column).read_text().split()) for column in MODULES}
    having = {name: " ".join(x for x in MODULES if name in columns[x]) for name in set().union(*columns.values())}
    table = {}
    for name in sorted(having):
        is_internal = having[name] == "2" and name.count(".") > 1  # Keras 2's modules show all that they import.
        if not is_internal and having[name] != having.get(name.rpartition(".")[0], " ".join(MODULES)):
            table.setdefault(having[name], []).append(name)
    TABLE.write_text(json.dumps({key: " ".join(names) for key, names in sorted(table.items())}, indent=0) + "\n")


if __name__ == "__main__":
    main(sys.argv[1])

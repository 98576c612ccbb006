"""What import-linter cannot see: cycles that a local import hides, and imports by string that point upward."""

import ast
import graphlib
import re
import tomllib
from pathlib import Path

import grimp

ROOT = Path(__file__).parents[2]
_LAYERS = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["importlinter"]["contracts"][0][
    "layers"
]
ROWS = {package: row for row, names in enumerate(_LAYERS) for package in names.split(" | ")}

NEEDED_CYCLES = {
    "levada.ops": "Gradient rules are written in ops, so the lowest modules use the package as a whole.",
    "levada.data.dataset": "A dataset's element may be a dataset.",
    "levada.runtime.placement": "A device's program may have parts on other devices.",
}


def test_modules_below_the_front_ends_import_in_no_cycle():
    imports = grimp.build_graph("levada", exclude_type_checking_imports=True, cache_dir=None)
    below = {
        x for x in imports.modules if ROWS.get(f"{x}.".split(".")[1], 0) > ROWS["keras"]
    } - NEEDED_CYCLES.keys()
    assert len(below) > 200
    graphlib.TopologicalSorter({x: imports.find_modules_directly_imported_by(x) & below for x in below}).prepare()


def test_no_string_names_a_module_of_a_higher_package():
    pattern, found = re.compile(rf"levada\.({'|'.join(ROWS)})(\.[\w.]*)?"), []
    for package, row in ROWS.items():
        for path in (ROOT / "src/levada" / package).rglob("*.py"):
            source = path.read_text("utf-8")
            for node in ast.walk(ast.parse(source)) if '"levada.' in source else ():
                named = isinstance(node, ast.Constant) and pattern.fullmatch(str(node.value))
                if named and named[1] != package and ROWS[named[1]] <= row:
                    found.append(f"{path}:{node.lineno}: {node.value}")
    assert not found

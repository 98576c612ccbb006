"""What the manuals of releases show, and must therefore go on working.

To add a release's manual, run this with that release: python -m tests.surface.promises [ITS_FOLDER]
A line of `promised.txt` is a name, a name with a keyword that it takes, or a command with a flag or a flag's value:

    keras.Model.fit
    keras.Model.fit(epochs=)
    levada export --to onnx
"""

import ast
import contextlib
import inspect
import re
import sys
from pathlib import Path

from tests.surface.commands import command_line
from tests.surface.finding import ROOTS, public_names, resolve

FILE = Path(__file__).with_name("promised.txt")
_CODE = re.compile(r"^```(\w*)\n(.*?)^```$|`([^`\n]+)`", re.MULTILINE | re.DOTALL)
_ROOTS = {r"^levada\.(?=(keras|tf|mx|caffe)\b)": "", r"^tensorflow\b": "tf", r"^mxnet\b": "mx"}


def _mentions(code, is_block):
    """Each dotted name in some Python, with the keywords of its call. A lone word in a block is only a variable."""
    with contextlib.suppress(SyntaxError):
        nodes = list(ast.walk(ast.parse(re.sub(r"=(?=[,)])", "=0", code))))
        keywords = {x.func: [each.arg for each in x.keywords if each.arg] for x in nodes if isinstance(x, ast.Call)}
        inner = {x.value for x in nodes if isinstance(x, ast.Attribute)}
        for node in nodes:
            if isinstance(node, ast.ImportFrom):
                yield from ((f"{node.module}.{x.name}", []) for x in node.names)
            elif isinstance(node, ast.Attribute if is_block else ast.Attribute | ast.Name) and node not in inner:
                yield re.search(r"[\w.]*$", ast.unparse(node))[0], keywords.get(node, [])


def _exists(path):
    try:
        resolve(path)
    except AttributeError:
        return False
    return True


def _spellings(path, is_member):
    """How a manual may write a public name, short of its whole path."""
    *owners, word = path.split(".")
    yield from (".".join([*owners[start:], word]) for start in range(1, len(owners)))
    if is_member:  # A variable is named after the last word of its class, as `tape` is.
        yield f"{re.findall('[A-Z]*[^A-Z]*', owners[-1])[-2].lower()}.{word}"
    # A plain word, such as `name`, could be a member of many of the large front ends' classes.
    if not is_member or "_" in word or owners[0] in ("levada", "caffe"):
        yield word


def _meanings(name, short_forms):
    """The public names that a mention stands for. A partial one stands for the shortest match in each front end."""
    for old, new in _ROOTS.items():
        name = re.sub(old, new, name)
    if name.partition(".")[0] in ROOTS:
        return list(filter(_exists, [name, re.sub(r"^tf\.", "tf.compat.v1.", name)]))[:1]
    word = name.rpartition(".")[2]
    return (short_forms.get(name) or short_forms.get(word if "_" in word else "", {})).values()


def _takes(path, keyword):
    value = resolve(path)
    try:
        inspect.signature(value.__init__ if inspect.isclass(value) else value).bind_partial(**{keyword: None})
    except (TypeError, ValueError):
        return False
    return True


def shown_in(manual):
    """The lines of `promised.txt` for all that this text shows and that works today."""
    public, short_forms, lines, words = public_names(), {}, set(), set()
    for path in sorted(public, key=lambda path: (path.count("."), len(path), path)):
        for spelling in _spellings(path, inspect.isclass(public.get(path.rpartition(".")[0]))):
            short_forms.setdefault(spelling, {}).setdefault(path.partition(".")[0], path)
    for language, block, span in _CODE.findall(manual):
        words.update(re.findall(r"\w[\w-]*|-[\w-]+", re.sub(r"(?<![\w-])--", "-", block or span)))
        for name, keywords in _mentions(block or span, bool(block)) if span or language == "python" else ():
            for path in _meanings(name, short_forms):
                lines.update([path, *(f"{path}({keyword}=)" for keyword in keywords if _takes(path, keyword))])
    # Caffe's commands take a flag with one dash or two.
    return lines | {line for line in command_line() if words.issuperset(line.replace(" --", " -").split())}


def broken(lines):
    commands = command_line()

    def is_kept(line):
        path, _, keyword = line.removesuffix("=)").partition("(")
        return line in commands if " " in line else _exists(path) and (not keyword or _takes(path, keyword))

    return [line for line in lines if not is_kept(line)]


if __name__ == "__main__":
    root = Path(sys.argv[1] if sys.argv[1:] else ".")
    pages = [root / "README.md", *(page for page in root.glob("docs/*.md") if page.stem != "architecture")]
    shown = shown_in("\n".join(page.read_text("utf-8") for page in pages))
    FILE.write_text("\n".join(sorted(shown.union(FILE.read_text("utf-8").splitlines()))) + "\n", "utf-8")

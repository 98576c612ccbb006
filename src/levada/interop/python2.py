"""What Python 2 programs say that Python 3 does not understand, and what to write instead."""

import ast
import re
import warnings
from collections.abc import Callable

NAMES = {
    "basestring": "str",
    "execfile": "exec(open(path).read())",
    "long": "int",
    "raw_input": "input",
    "reduce": "functools.reduce",
    "reload": "importlib.reload",
    "unichr": "chr",
    "unicode": "str",
    "xrange": "range",
}

IMPORTED = {
    "__builtin__": "builtins",
    "ConfigParser": "configparser",
    "cPickle": "pickle",
    "cStringIO": "io",
    "httplib": "http.client",
    "itertools.ifilter": "filter",
    "itertools.imap": "map",
    "itertools.izip": "zip",
    "itertools.izip_longest": "itertools.zip_longest",
    "Queue": "queue",
    "string.letters": "string.ascii_letters",
    "string.lowercase": "string.ascii_lowercase",
    "string.maketrans": "str.maketrans",
    "StringIO": "io",
    "sys.maxint": "sys.maxsize",
    "Tkinter": "tkinter",
    "urllib.urlencode": "urllib.parse.urlencode",
    "urllib.urlopen": "urllib.request.urlopen",
    "urllib.urlretrieve": "urllib.request.urlretrieve",
    "urllib2": "urllib.request",
    "urlparse": "urllib.parse",
}

METHODS = {
    ("has_key", 1): "key in mapping",
    ("iteritems", 0): ".items()",
    ("iterkeys", 0): ".keys()",
    ("itervalues", 0): ".values()",
}
"""By name and number of arguments, which tells `mapping.iteritems()` from `six.iteritems(mapping)`."""

_STATEMENT = r"((?:^|[:;])\s*)"
# A pattern, a replacement that merely parses, the old form and the new one.
_SYNTAX = [
    (_STATEMENT + r"print\b(?!\s*[(=])", r"\1_ = ", "the print statement", "print(...)"),
    (_STATEMENT + r"exec\b(?!\s*[(=])", r"\1_ = ", "the exec statement", "exec(...)"),
    (r"(\bexcept\b.+),\s*(\w+\s*:)", r"\1 as \2", "except Error, name", "except Error as name"),
    (_STATEMENT + r"raise\s+([\w.]+)\s*,", r"\1_ = \2,", "raise Error, message", "raise Error(message)"),
    (r"\blambda\s*\(([\w\s,]+)\)", r"lambda \1", "lambda (a, b)", "lambda pair, with pair[0] and pair[1]"),
    (r"<>", "!=", "<>", "!="),
    (r"`([^`]+)`", r"(\1)", "`value`", "repr(value)"),
    (r"\b(\d+)[lL]\b", r"\1", "the suffix L", "the number alone"),
    (r"(?<![\w.])0+([1-7][0-7]*)\b(?!\.)", r"\1", "an octal number such as 0755", "0o755"),
    (r"\bur(?=['\"])", "r", "ur'...'", "r'...'"),
]


def advice(old: str, new: str) -> str:
    return f"Python 2: {old}. Write {new}."


def parse(source: str, report: Callable[[int, str], None]) -> ast.Module:
    """The tree of `source`, read past each piece of Python 2 syntax, which is reported with its line."""
    lines = source.split("\n")
    while True:
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse("\n".join(lines))
        except TabError as error:
            report(error.lineno or 1, advice("tabs mixed with spaces", "spaces only"))
            lines = [line.expandtabs() for line in lines]
        except SyntaxError as error:
            index = min(error.lineno or 1, len(lines)) - 1
            for pattern, replacement, old, new in _SYNTAX:
                lines[index], count = re.subn(pattern, replacement, lines[index])
                if count:
                    report(index + 1, advice(old, new))
                    break
            else:
                raise

"""Regular expressions in RE2's syntax, which TensorFlow uses, for Python's engine."""

import functools
import itertools
import re
import string
import sys
import unicodedata

from levada.core.errors import InvalidArgumentError

_POSIX = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "ascii": r"\x00-\x7f",
    "blank": r"\t ",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": re.escape(string.punctuation),
    "space": r"\t-\r ",
    "upper": "A-Z",
    "word": r"\w",
    "xdigit": "0-9A-Fa-f",
}
_SCRIPTS = {"Han": ("CJK UNIFIED IDEOGRAPH", "CJK COMPATIBILITY IDEOGRAPH", "CJK RADICAL", "KANGXI RADICAL")}
_TOKEN = re.compile(r"\[:(\w+):\]|\\([pP])(?:\{(\w+)\}|(\w))|\\x\{(\w+)\}|\\.|\[\^?\]?|.", re.DOTALL)


@functools.cache
def _unicode_class(name: str, negated: bool) -> str:
    """The ranges of a general category, such as L or Nd, or of the characters that are named after a script."""

    def belongs(code: int) -> bool:
        if len(name) <= 2:
            return unicodedata.category(chr(code)).startswith(name)
        return unicodedata.name(chr(code), "").startswith(_SCRIPTS.get(name, name.upper() + " "))

    runs = [(inside, list(run)) for inside, run in itertools.groupby(range(sys.maxunicode + 1), belongs)]
    if len(runs) == 1:
        raise re.error(f"unknown class {name}")
    return "".join(rf"\U{run[0]:08x}-\U{run[-1]:08x}" for inside, run in runs if inside != negated)


@functools.lru_cache(maxsize=256)
def compiled(pattern: str) -> re.Pattern[str]:
    """As in RE2, the classes for words, digits and spaces are ASCII's."""
    in_class, multiline = False, bool(re.search(r"\(\?[isU]*m", pattern))

    def translated(token: re.Match[str]) -> str:
        nonlocal in_class
        text, (posix, sign, long_name, letter, code) = token[0], token.groups()
        if posix and in_class:
            return _POSIX[posix]
        if sign:
            ranges = _unicode_class(long_name or letter, sign == "P")
            return ranges if in_class else f"[{ranges}]"
        if code:
            return rf"\U{int(code, 16):08x}"
        if in_class:
            in_class = not text.endswith("]") or text == r"\]"
            return "\\" + text if text[0] in "[&~|" else text
        in_class = text[0] == "[" and not posix
        return r"\Z" if text == r"\z" or (text == "$" and not multiline) else text

    try:
        return re.compile(_TOKEN.sub(translated, pattern), re.ASCII)
    except (re.error, KeyError) as error:
        raise InvalidArgumentError(f"{pattern!r} is not a valid pattern: {error}.") from error


def template(rewrite: str) -> str:
    """In RE2, a backslash takes one digit, and 0 is the whole match."""
    return re.sub(r"\\(.)", lambda found: rf"\g<{found[1]}>" if found[1].isdigit() else found[0], rewrite)

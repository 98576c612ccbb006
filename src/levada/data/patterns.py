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
    "word": "0-9A-Z_a-z",
    "xdigit": "0-9A-Fa-f",
}
_PERL = {"d": _POSIX["digit"], "s": r"\t\n\f\r ", "w": _POSIX["word"]}
_STRAY_BYTES = r"\udc80-\udcff"
"""How bytes that are not UTF-8 are decoded. They match nothing."""
_SPELLINGS = {
    r"\b": r"(?a:\b)",
    r"\B": r"(?a:\B)",
    r"\z": r"\Z",
    "{,": r"\{,",
    ".": f"(?:(?![{_STRAY_BYTES}]).)",
}
_SCRIPTS = {"Han": ("CJK UNIFIED IDEOGRAPH", "CJK COMPATIBILITY IDEOGRAPH", "CJK RADICAL", "KANGXI RADICAL")}
_TOKEN = re.compile(
    r"\[:(\^?)(\w+):\]|\\([pP])(?:\{(\w+)\}|(\w))|\\x\{(\w+)\}|\\Q(.*?)(?:\\E|\Z)|\\.|\[\^?\]?|\{,|.", re.DOTALL
)


def _complement(ranges: str) -> str:
    """The ranges of the characters that these, which are ASCII, do not hold."""
    others = "".join(re.findall(f"[^{ranges}]", bytes(range(128)).decode()))
    return re.escape(others) + r"\x80-\ud7ff\ue000-\U0010ffff"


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
        text, (negation, posix, sign, long_name, letter, code, literal) = token[0], token.groups()
        ranges = None
        if posix and in_class:
            ranges = _complement(_POSIX[posix]) if negation else _POSIX[posix]
        elif sign:
            ranges = _unicode_class(long_name or letter, sign == "P")
        elif text[0] == "\\" and (kind := text[1:].lower()) in _PERL:
            ranges = _PERL[kind] if text[1] == kind else _complement(_PERL[kind])
        if ranges:
            return ranges if in_class else f"[{ranges}]"
        if code or literal is not None:
            return re.escape(chr(int(code, 16)) if code else literal)
        if in_class:
            in_class = not text.endswith("]") or text == r"\]"
            return "\\" + text if text[0] in "[&~|" else text
        if in_class := text[0] == "[" and not posix:
            return f"[^{_STRAY_BYTES}{re.escape(text[2:])}" if text[1:2] == "^" else text
        return r"\Z" if text == "$" and not multiline else _SPELLINGS.get(text, text)

    try:
        return re.compile(_TOKEN.sub(translated, pattern))
    except (re.error, KeyError) as error:
        raise InvalidArgumentError(f"{pattern!r} is not a valid pattern: {error}.") from error


def replace(pattern: str, template: str, count: int, text: str) -> str:
    """As `re.sub`, but as in RE2, an empty match does not count where another match has just ended."""
    expression, end = compiled(pattern), -1
    if not _may_be_empty(pattern):
        return expression.sub(template, text, count)

    def rewritten(match: re.Match[str]) -> str:
        nonlocal end
        follows, end = match.end() == end, match.end()
        return "" if follows else match.expand(template)

    return expression.sub(rewritten, text, count)


def _may_be_empty(pattern: str) -> bool:
    """Whether a match of no characters is possible, judged by what could allow one."""
    return re.search(r"[*?|^$]|\{0|\\[bBAz]", pattern.replace("[^", "[")) is not None


def template(rewrite: str) -> str:
    """In RE2, a backslash takes one digit, and 0 is the whole match."""
    return re.sub(r"\\(.)", lambda found: rf"\g<{found[1]}>" if found[1].isdigit() else found[0], rewrite)

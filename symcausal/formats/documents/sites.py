"""The macros that a site's configuration gives its pages: MathJax's, KaTeX's and its preambles'."""

import re
from collections.abc import Iterator

from symcausal.formats.documents.definitions import Macro, by_mathjax

# Each file that marks the top folder of a site, with the others there whose macros every page gets.
SITES = {
    "_quarto.yml": (),
    "_bookdown.yml": ("_output.yml", "index.Rmd"),
    "_output.yml": (),
    "_config.yml": ("_includes/*.html", "_layouts/*.html"),
    "myst.yml": (),
    "mkdocs.yml": (),
    "conf.py": (),
}

_STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\n])*+'"""
_MACROS = re.compile(r"""(?i)\b(?:macros|math)["']?\s*[:=]\s*\{?""")
_ENTRY = re.compile(
    rf"""(?:[\s,]|(?://|#)[^\n]*)*+["']?\\*(?P<name>[a-zA-Z]+)["']?\s*:\s*(?P<list>\[\s*)?(?P<body>{_STRING})"""
    rf"""(?(list)\s*(?:,\s*["']?(?P<count>[0-9])["']?\s*)?(?:,\s*(?P<default>{_STRING})\s*)?\])"""
)
_FILE_KEYS = ("include", "header", "before_body", "before-body", "preamble", "javascript", "file")
_FILE_SUFFIXES = (".tex", ".sty", ".html", ".js", ".md", ".qmd")


def _unquoted(string: str) -> str:
    """JavaScript doubles each backslash, and YAML in single quotes doesn't."""
    inside = string[1:-1]
    return inside if "\\" in inside.replace("\\\\", "") else inside.replace("\\\\", "\\")


def configured_macros(text: str) -> Iterator[tuple[str, Macro]]:
    position = 0
    while start := _MACROS.search(text, position):
        position = start.end()
        while entry := _ENTRY.match(text, position):
            position = entry.end()
            default = entry["default"] and _unquoted(entry["default"])
            yield (
                "\\" + entry["name"],
                by_mathjax(_unquoted(entry["body"]), int(entry["count"] or 0), default),
            )


def named_files(text: str) -> Iterator[str]:
    """The files that YAML names under a key such as `in_header` or `include-before-body`."""
    is_wanted = False
    for line in text.split("\n"):
        key, colon, value = line.partition("#")[0].rpartition(":")
        if colon:
            is_wanted = any(word in key for word in _FILE_KEYS) and (is_wanted or key.strip("- ") != "file")
        for word in value.replace(",", " ").split() if is_wanted else ():
            if (name := word.strip("[]\"'")).endswith(_FILE_SUFFIXES):
                yield name

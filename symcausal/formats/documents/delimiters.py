"""What opens a formula, and where it is closed. An author's macro may stand for either end."""

import re
from functools import cache

from symcausal.base.source import Excerpt
from symcausal.formats.documents.macros import Macros

MATH_ENVIRONMENTS = (
    r"(?:equation|align|aligned|alignat|alignedat|flalign|eqnarray|gather|gathered|multline|multlined|split"
    r"|displaymath|math|array|dmath|IEEEeqnarray|empheq)\*?"
)
OPENS = re.compile(rf"\\begin\s*\{{{MATH_ENVIRONMENTS}\}}|(?<!\\)\\\[|\$\$")
_CLOSERS = {"$": r"\$", "$$": r"\$\$", r"\(": r"\\\)", r"\[": r"\\\]", r"\\(": r"\\\\\)", r"\\[": r"\\\\\]"}


def closer_of(opener: str) -> str:
    """A pattern for what ends the formula."""
    return _CLOSERS.get(opener) or r"\\end\s*\{" + re.escape(opener.partition("{")[2])


@cache
def _inside(closer: str, is_display: bool) -> re.Pattern[str]:
    """What bears on where a formula ends. Braces and blank lines matter only to an inline one."""
    signs = "%" if is_display else r"(?P<blank>\n[ \t>]*\n)|[{}%]"
    return re.compile(rf"(?P<closer>{closer})|%[^\n]*\n(?=[ \t]*%)|\\[a-zA-Z]+|\\.|{signs}")


class Delimiters:
    def __init__(self, text: Excerpt, macros: Macros, has_comments: bool) -> None:
        self.excerpt, self.text, self.macros, self.has_comments = text, text.text, macros, has_comments
        self._unclosed: dict[str, int] = {}  # how far each closer is known to be missing

    def _body(self, name: str) -> str:
        macro = self.macros.commands.get(name)
        body = "".join(macro.body) if macro else ""
        self.macros.spend(len(body) // 32, self.excerpt)  # it is searched at each use
        return body

    def opened_by(self, name: str) -> str:
        """What a macro opens and leaves open, if anything."""
        opener = OPENS.search(body := self._body(name))
        return opener[0] if opener and not re.search(closer_of(opener[0]), body[opener.end() :]) else ""

    def closed(self, position: int, closer: str, is_display: bool) -> tuple[int, int] | None:
        """The span of the closer. An inline formula ends within its paragraph."""
        if position < self._unclosed.get(closer, 0):
            return None
        depth, stop, inside = 0, len(self.text), _inside(closer, is_display)
        while found := inside.search(self.text, position):
            position, mark = found.end(), found[0]
            body = self._body(mark) if is_display and mark in self.macros.commands else ""
            is_alias = body and re.search(closer, body) and not OPENS.search(body.replace("$$", ""))
            # A dollar inside braces belongs to a \text{...}.
            if is_alias or (found.lastgroup == "closer" and (is_display or depth <= 0)):
                return found.span()
            if found.lastgroup == "blank":
                stop = position
                break
            if mark == "%" and self.has_comments:
                position = max(position, self.text.find("\n", position))
            depth += (mark == "{") - (mark == "}")
        self._unclosed[closer] = stop
        return None

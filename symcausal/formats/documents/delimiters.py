"""What opens a formula, and where it is closed. An author's macro may stand for either end."""

import re
from functools import cache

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
def _inside(closer: str) -> re.Pattern[str]:
    return re.compile(
        rf"(?P<closer>{closer})|(?P<blank>\n[ \t>]*\n)|%[^\n]*\n(?=[ \t]*%)|\\[a-zA-Z]+|\\.|[{{}}%]"
    )


class Delimiters:
    def __init__(self, text: str, macros: Macros, has_comments: bool) -> None:
        self.text, self.macros, self.has_comments = text, macros, has_comments
        self._unclosed: dict[str, int] = {}  # how far each closer is known to be missing

    def _body(self, name: str) -> str:
        macro = self.macros.commands.get(name)
        return "".join(macro.body) if macro else ""

    def opened_by(self, name: str) -> str:
        """What a macro opens and leaves open, if anything."""
        opener = OPENS.search(body := self._body(name))
        return opener[0] if opener and not re.search(closer_of(opener[0]), body[opener.end() :]) else ""

    def closed(self, position: int, closer: str, is_display: bool) -> tuple[int, int] | None:
        """The span of the closer. An inline formula ends within its paragraph."""
        if position < self._unclosed.get(closer, 0):
            return None
        depth, stop, inside = 0, len(self.text), _inside(closer)
        while found := inside.search(self.text, position):
            position = found.end()
            body = self._body(found[0]) if is_display else ""
            is_alias = body and re.search(closer, body) and not OPENS.search(body.replace("$$", ""))
            # A dollar inside braces belongs to a \text{...}.
            if is_alias or (found["closer"] and (is_display or depth <= 0)):
                return found.span()
            if found["blank"] and not is_display:
                stop = position
                break
            if found[0] == "%" and self.has_comments:
                position = max(position, self.text.find("\n", position))
            depth += (found[0] == "{") - (found[0] == "}")
        self._unclosed[closer] = stop
        return None

"""The LaTeX that our printers write, as MathML Core, so that both formats typeset the same thing.

This reads nobody else's LaTeX. Every character ends up escaped inside a token element.
"""

import re
from html import escape

from symcausal.base.errors import printable
from symcausal.expr.greek import GREEK
from symcausal.syntax.commands import TEXT_COMMANDS
from symcausal.write.latex import OPERATORS

_TOKEN = re.compile(
    r"\\(?:text|mathrm)\{(?:\\[a-z]+\{\}|\\.|[^\\{}])*\}"
    r"|(?:\\not)?\\perp\\!\\!\\!\\perp|\\\\|\\(?:begin\{array\}\{[lc|]*\}|end\{array\})"
    r"|\\[a-zA-Z]+|\\.|[0-9]+(?:\.[0-9]+)?|'+|\S",
    re.DOTALL,
)
_TEXT_ESCAPE = re.compile(r"\$\\([a-zA-Z]+)\$|\\([a-z]+)\{\}|\\(.)")
_TEXT_CHARACTERS = {command: character for character, command in TEXT_COMMANDS.items()} | GREEK
_ACCENTS = {"bar": "¯", "hat": "^", "tilde": "~", "dot": "˙", "ddot": "¨"}
_FENCES = {
    **{sign: sign for sign in "()[]"},
    r"\{": "{",
    r"\}": "}",
    r"\|": "‖",
    r"\langle": "⟨",
    r"\rangle": "⟩",
}
_SIGNS = """neq ≠ approx ≈ cdot ⋅ le ≤ leq ≤ ge ≥ geq ≥ propto ∝ sim ∼ to → gets ← leftrightarrow ↔ in ∈
    notin ∉ subseteq ⊆ cup ∪ cap ∩ setminus ∖ neg ¬ not not int ∫ dots … dagger † % %
    oplus ⊕ bigcap ⋂ bigcup ⋃""".split()
_RELATIONS = {
    **{f"\\{name}": sign for name, sign in zip(_SIGNS[::2], _SIGNS[1::2], strict=True)},
    "<": "&lt;",
    ">": "&gt;",
    r"\perp\!\!\!\perp": "⊥",  # few fonts have the double sign
    r"\not\perp\!\!\!\perp": "not\xa0⊥",
    "-": "−",
    **{sign: sign for sign in "=+,;"},
}
_PRIME = '<mo lspace="0" rspace="0">′</mo>'  # fonts raise it themselves
_FIXED = {
    r"\mid": '<mo stretchy="false" lspace="0.2em" rspace="0.2em">|</mo>',
    r"\sum": '<mo movablelimits="false">∑</mo>',
    r"\prod": '<mo movablelimits="false">∏</mo>',
    r"\infty": "<mi>∞</mi>",
    r"\emptyset": "<mi>∅</mi>",
    r"\prime": _PRIME,
    "*": '<mo lspace="0" rspace="0">∗</mo>',
    "/": '<mo lspace="0" rspace="0">/</mo>',
    r"\,": '<mspace width="0.17em"></mspace>',
    "\\ ": '<mspace width="0.3em"></mspace>',
    r"\qquad": '<mspace width="2em"></mspace>',
    r"\hline": "",
    ":": '<mo lspace="0" rspace="0">:</mo>',
    **{f"\\{name}": f"<mi>{name}</mi>" for name in (*OPERATORS, "ln")},
    **{command: f'<mo stretchy="false">{sign}</mo>' for command, sign in _FENCES.items()},
    **{command: f"<mo>{sign}</mo>" for command, sign in _RELATIONS.items()},
}
_SIZED = {
    f"\\{name}{side}": size
    for name, size in (("big", "1.2em"), ("Big", "1.8em"), ("bigg", "2.4em"))
    for side in ("", "l", "r")
}
_ENDS = ("}", r"\right", "&", "\\\\", r"\end{array}")


def mathml(latex: str, is_display: bool = False) -> str:
    style = ' displaystyle="true"' * is_display
    return f"<math{style}>{_Converter(latex).row()}</math>"


def _text(token: str) -> str:
    body = token[token.index("{") + 1 : -1]
    plain = _TEXT_ESCAPE.sub(
        lambda found: found[3] or _TEXT_CHARACTERS.get(found[1] or found[2], found[0]), body
    )
    return escape(printable(plain)).replace(" ", "\xa0")  # a token drops the spaces at its ends


class _Converter:
    def __init__(self, latex: str) -> None:
        self.tokens: list[str] = _TOKEN.findall(latex)[::-1]

    def take(self) -> str:
        return self.tokens.pop() if self.tokens else "}"

    def row(self) -> str:
        """Everything up to the end of the group or cell, which is left unread."""
        parts: list[str] = []
        while self.tokens and self.tokens[-1] not in _ENDS:
            token = self.take()
            if token not in ("_", "^") and token[0] != "'":
                parts.append(self.atom(token))
                continue
            base = parts.pop() if parts else "<mrow></mrow>"
            if token[0] == "'":
                parts.append(f"<mrow>{base}{_PRIME * len(token)}</mrow>")
            else:
                parts.append(self.scripts(base, token))
        return f"<mrow>{''.join(parts)}</mrow>"

    def scripts(self, base: str, sign: str) -> str:
        scripts, kind = self.argument(), 0 if sign == "_" else 1
        if sign == "_" and self.tokens[-1:] == ["^"]:
            self.take()
            scripts, kind = scripts + self.argument(), 2
        has_limits = base in (_FIXED[r"\sum"], _FIXED[r"\prod"])
        tag = (("munder", "mover", "munderover") if has_limits else ("msub", "msup", "msubsup"))[kind]
        return f"<{tag}>{base}{scripts}</{tag}>"

    def argument(self) -> str:
        return self.atom(self.take())

    def atom(self, token: str) -> str:
        if token in _FIXED:
            return _FIXED[token]
        if token == "{":
            body = self.row()
            self.take()
            return body
        if token.startswith(r"\text{"):
            return f"<mtext>{_text(token)}</mtext>"
        if token.startswith(r"\mathrm{"):
            return f'<mi mathvariant="normal">{_text(token)}</mi>'
        if token.startswith(r"\begin"):
            return self.table()
        if token == r"\frac":
            return f"<mfrac>{self.argument()}{self.argument()}</mfrac>"
        if token == r"\binom":
            stacked = f'<mfrac linethickness="0">{self.argument()}{self.argument()}</mfrac>'
            return f"<mrow><mo>(</mo>{stacked}<mo>)</mo></mrow>"
        if token == r"\overset":
            above, base = self.argument(), self.argument()
            return f"<mover>{base}{above}</mover>"
        if token[0] == "\\" and token[1:] in _ACCENTS:
            accent = f'<mo stretchy="false">{_ACCENTS[token[1:]]}</mo>'
            return f'<mover accent="true">{self.argument()}{accent}</mover>'
        if token[0] == "\\" and token[1:] in ("overline", "underline", "mathbf", "mathcal", "mathsf"):
            # By a style, since a stretched bar or a bold letter needs a mathematics font.
            return f'<mrow class="{token[1:]}">{self.argument()}</mrow>'
        if token == r"\left":
            opening, body, _, closing = self.take(), self.row(), self.take(), self.take()
            return f"<mrow><mo>{escape(opening)}</mo>{body}<mo>{escape(closing)}</mo></mrow>"
        if token in _SIZED:
            size = f'minsize="{_SIZED[token]}" maxsize="{_SIZED[token]}"'
            return f'<mo stretchy="true" symmetric="true" {size}>{escape(self.take())}</mo>'
        tag = "mn" if token[0].isdigit() else "mi"
        return f"<{tag}>{escape(printable(GREEK.get(token[1:], token)))}</{tag}>"

    def table(self) -> str:
        rows, end = [""], "&"
        while end in _ENDS[2:-1]:
            rows += [""] * (end != "&")
            rows[-1] += f"<mtd>{self.row()}</mtd>"
            end = self.take()
        return f"<mtable>{''.join(f'<mtr>{row}</mtr>' for row in rows)}</mtable>"

"""Expressions as LaTeX that needs only amsmath, and reads back as the same expression."""

from symcausal.expr.names import Names
from symcausal.expr.nodes import (
    Addition,
    Call,
    Events,
    Expectation,
    Expr,
    Independence,
    Negation,
    Product,
    Quotient,
    Sum,
    Symbol,
    walk,
)
from symcausal.expr.policies import policy_named
from symcausal.expr.printer import Printer
from symcausal.rules.means import depth_of_means
from symcausal.write.decorations import mistakable, needs_its_name
from symcausal.write.latex_names import latex_marks, latex_name, latex_word, scripted

OPERATORS = ("log", "exp", "max", "min")
_RELATIONS = {"!=": r"\neq", "≈": r"\approx", "<=": r"\leq", ">=": r"\geq", "propto": r"\propto"}


def relation(sign: str, verdict: str = "proved") -> str:
    """A relation's sign in LaTeX, struck out or questioned as the verdict says."""
    if sign.startswith("not "):
        return rf"\not{relation(sign.removeprefix('not '))}"
    if verdict == "refuted":
        return relation("!=" if sign == "=" else f"not {sign}")
    latex = _RELATIONS.get(sign, sign)
    return rf"\overset{{?}}{{{latex}}}" if verdict == "undecided" else latex


def _is_tall(expr: Expr) -> bool:
    return any(isinstance(node, Sum | Quotient) for node in walk(expr))


def _ends_in_sum(expr: Expr) -> bool:
    return isinstance(expr.factors[-1] if isinstance(expr, Product) else expr, Sum)


class LatexPrinter(Printer):
    comma = ", "
    bar = r" \mid "
    times = r" \cdot "
    beside = r"\, "
    independent = r" \perp\!\!\!\perp "
    do = r"\mathrm{do}"
    mean = r"\mathrm{E}"
    bracketed_factors = (Addition, Negation)

    def __init__(self, names: Names | None = None) -> None:
        super().__init__(names)
        self.style = self.names.typeset_style or self.style
        self._in_text: set[str] = set()  # variables of the expression that is being printed

    def __call__(self, expr: Expr) -> str:
        self._in_text = mistakable(expr, self.names)
        try:
            return super().__call__(expr)
        finally:
            self._in_text = set()

    def stands_alone(self, symbol: Symbol) -> bool:
        is_named = symbol.variable not in self._in_text and needs_its_name(symbol.variable, self.names)
        return not is_named and super().stands_alone(symbol)

    def bracket(self, text: str, expr: Expr) -> str:
        return rf"\left[{text}\right]" if _is_tall(expr) else f"({text})"

    def expectation(self, text: str, body: Expr) -> str:
        # A fixed size, so that a line can break between the brackets.
        depth = depth_of_means(body)
        size = "bigg" if _is_tall(body) else "Big" if depth > 1 else "big" * depth
        return rf"{self.mean}\{size}l[{text}\{size}r]" if size else super().expectation(text, body)

    def summand(self, term: Expr, following: Expr | None) -> str:
        # Readers disagree on whether a sum reaches past a plus sign, unless a sum or a mean starts there.
        text = super().summand(term, following)
        is_unclear = (
            following is not None and _ends_in_sum(term) and not isinstance(following, Sum | Expectation)
        )
        return self.bracket(text, term) if is_unclear else text

    def quotient(self, expr: Quotient) -> str:
        return rf"\frac{{{self.node(expr.numerator)}}}{{{self.node(expr.denominator)}}}"

    def sum_sign(self, symbols: tuple[Symbol, ...]) -> str:
        return rf"\sum_{{{self.bound(symbols)}}}"

    def in_world(self, text: str, variable: str, world: Events) -> str:
        written, settings = super().in_world(text, variable, world), self.events(world)
        is_word = r"\mathrm" in settings or r"\text" in settings or (len(world) == 1 and "_" in settings)
        if "=" in settings or not (is_word or "_" in text) or written != self.subscripted(text, settings):
            return written
        # In a document, `Y_{v_1}` would be the name of another variable.
        return self.subscripted(text, self.named(world)) if world else written

    def style_for(self, text: str, variable: str, world: Events) -> str:
        style = super().style_for(text, variable, world)
        if "_" not in text.replace(r"\_", ""):
            return style
        if text.endswith("'") or "^" in text:
            return "parentheses"
        # `{Y_1}_{x}` is no event, and with no graph the 1 of `Y_1(X=1)` would be a treatment's value.
        is_numbered = self.names.is_open and variable[-1].isdigit() and not self.is_implied(variable, world)
        return "superscript" if style == "pearl" or is_numbered else style

    def subscripted(self, text: str, subscript: str) -> str:
        return scripted(text, f"_{{{subscript}}}")

    def symbol(self, symbol: Symbol) -> str:
        index = symbol.mark.rstrip("'*")
        unmarked = super().symbol(Symbol(symbol.variable, index))
        return scripted(unmarked, latex_marks(symbol.mark[len(index) :]))

    def call(self, call: Call) -> str:
        if call.name in ("=", "<", "!", "^") or policy_named(call.name):
            return super().call(call)
        name = f"\\{call.name}" if call.name in OPERATORS and call.arguments else latex_name(call.name)
        arguments = self.comma.join(map(self.node, call.arguments))
        if not arguments:
            return name
        return rf"{name}\Bigl({arguments}\Bigr)" if _is_tall(call) else f"{name}({arguments})"

    def name(self, name: str) -> str:
        # Z1 and Z_1 would look alike, so where both exist each is spelled out.
        is_word = self.names.has_twin(name) or (self._in_text and self.names.find(name) in self._in_text)
        return latex_word(name) if is_word else latex_name(name)

    def word(self, text: str) -> str:
        return latex_word(text)

    def condition(self, claim: Independence) -> str:
        """An independence with its cut graph as a subscript."""
        cuts = "".join(
            rf"\{line}{{{self.variables(names)}}}"
            for line, names in (("overline", claim.cut_into), ("underline", claim.cut_out_of))
            if names
        )
        return f"({self.independence(claim)})_{{G_{{{cuts}}}}}" if cuts else self.independence(claim)

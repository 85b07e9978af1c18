"""The public `Expression`, and how functions take one."""

from collections.abc import Collection
from contextlib import suppress
from copy import copy
from typing import Any

from symcausal.api.graph.graph import Graph, GraphLike
from symcausal.api.options import Texts, options_of
from symcausal.base.errors import InputError, Place
from symcausal.base.source import Excerpt, excerpt
from symcausal.checker.claims import Link, Shown
from symcausal.expr.binding import free_symbols
from symcausal.expr.names import Names
from symcausal.expr.nodes import Expr, events_in, terms_of
from symcausal.expr.printer import Printer
from symcausal.kernel.setting import Setting
from symcausal.read.links import link_between, shown_of
from symcausal.read.problem import Problem
from symcausal.write.latex import LatexPrinter


class Expression:
    """A parsed expression. Two are equal when they print alike; `equal` compares their meaning."""

    def __init__(self, tree: Expr, names: Names, setting: Setting) -> None:
        self.tree = tree
        self.names = names
        self.setting = setting
        self.written: str | None = None  # kept where it says more than the tree, as ~S does of S
        self.shown: Shown | None = None  # the author's notation, where the tree has another

    @property
    def terms(self) -> list["Expression"]:
        """Each `P(...)`, in reading order."""
        return [Expression(term, self.names, self.setting) for term in terms_of(self.tree)]

    @property
    def free_symbols(self) -> list[str]:
        return [Printer(self.names).symbol(symbol) for symbol in free_symbols(self.tree)]

    def text(self, style: str | None = None) -> str:
        """Counterfactuals print as `Y_{a}`, or in the style "parentheses" or "superscript".

        >>> parse("E[Y_{a,M_{a'}}]").text("parentheses")
        "E[Y(a,M(a'))]"
        """
        return self.shown.text if self.shown else Printer(self.names.styled(style))(self.tree)

    def latex(self, style: str | None = None, *, width: float | None = None) -> str:
        """For math mode. With a `width` in points, a longer formula is broken into an `aligned` block."""
        latex = self.shown.latex if self.shown else LatexPrinter(self.names.styled(style))(self.tree)
        if width is None:
            return latex
        from symcausal.write.tex import fitted  # most runs write only text

        return fitted(latex, width)

    def styled(self, style: str | None) -> "Expression":
        """The same expression, always printed in that style."""
        styled = copy(self)
        styled.names = self.names.styled(style)
        return styled

    def to_sympy(self) -> Any:
        """Each term as a function of its values, and each sum over the declared values or 0 to n - 1."""
        from symcausal.write.sympy_export import to_sympy  # SymPy is slow to import

        return to_sympy(self.tree, self.names, self.setting.domains)

    def to_dict(self) -> dict[str, Any]:
        return {"expression": str(self), "latex": self.latex()}

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return f"Expression({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Expression) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.latex()}$"


ExpressionLike = Expression | str


def graph_of(graph: GraphLike | None, *expressions: ExpressionLike) -> GraphLike | None:
    """The graph that is given, or else the one that an expression was parsed with."""
    parsed_with = (one.setting.graph for one in expressions if isinstance(one, Expression))
    return graph if graph is not None else next(map(Graph, filter(None, parsed_with)), None)


def text_of(expression: ExpressionLike, label: str) -> Excerpt:
    if not isinstance(expression, str | Expression):
        raise InputError(f"expected an expression or its text, got {type(expression).__name__}")
    if isinstance(expression, Expression):
        expression = expression.written or Printer(expression.names.spelled_out())(expression.tree)
    return excerpt(expression, f"<{label}>")


def _ready(problem: Problem, expressions: Collection[ExpressionLike]) -> list[Expr] | None:
    """The trees, unless some expression is text or was parsed under other declarations."""
    parsed = [each for each in expressions if isinstance(each, Expression) and each.names is problem.names]
    is_plain = not (problem.setting.domains or any(expression.written for expression in parsed))
    return (
        [expression.tree for expression in parsed] if is_plain and len(parsed) == len(expressions) else None
    )


def read_all(problem: Problem, **expressions: ExpressionLike) -> tuple[list[Expr], Setting]:
    """The trees of expressions that are judged together."""
    if trees := _ready(problem, expressions.values()):
        return trees, problem.setting
    return problem.expressions(*(text_of(expression, label) for label, expression in expressions.items()))


def _alone(side: ExpressionLike, problem: Problem) -> ExpressionLike:
    """The side parsed, if the other side can't bear on its reading, as it can on that of `Y(1)`."""
    if isinstance(side, str):
        with suppress(InputError):
            parsed = expression_of(text_of(side, "side"), copy(problem))
            if not any(event.world for event in events_in(parsed.tree)):
                return parsed
    return side


def read_link(
    problem: Problem, left: ExpressionLike, right: ExpressionLike, sign: str
) -> tuple[Link, Setting]:
    sides = [left, right]
    if isinstance(left, str) != isinstance(right, str) and not (problem.names.is_open or problem.knowledge):
        sides = [_alone(side, problem) for side in sides]  # so that a long tree isn't printed and read again
    if sign == "=" and (trees := _ready(problem, sides)):
        return Link(trees[0], trees[1], Place("", 1, 1, 0, "")), problem.setting
    return link_between(text_of(left, "left"), text_of(right, "right"), problem, sign)


def parse(
    text: ExpressionLike,
    graph: GraphLike | None = None,
    *,
    assume: Texts = None,
    let: Texts = None,
    binary: bool = False,
) -> Expression:
    """Read an expression, in plain text or LaTeX.

    >>> parse(r"\\sum_{z_1} P(Y \\mid \\text{do}(X), z_1) P(z_1)")
    Expression('sum_<z1> P(y|do(x),z1) P(z1)')
    """
    problem = Problem(options_of(graph_of(graph, text), assume, let, binary))
    return expression_of(text_of(text, "expression"), problem)


def expression_of(text: Excerpt, problem: Problem) -> Expression:
    written = problem.written(text)
    found = problem.elaborate([written])
    parsed = Expression(found.expressions[0], problem.names, problem.setting_of(found))
    parsed.shown = shown_of(written.tree) if found.is_lowered else None
    if parsed.shown or parsed.setting.domains is not problem.setting.domains:
        parsed.written = text.text
    return parsed

"""What every result can do."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, Self

from symcausal.api.expression import Expression
from symcausal.expr.names import Names
from symcausal.write.page import Page, as_latex, as_markdown

OK, WRONG, BAD_INPUT, UNDECIDED = 0, 1, 2, 3


def worst(statuses: Iterable[int]) -> int:
    """The exit status of several results. No result at all is never a success."""
    return max(statuses, key=(OK, UNDECIDED, WRONG, BAD_INPUT).index, default=UNDECIDED)


class Result(ABC):
    """`str()` is the text that the command prints, and the result is true when its exit status is 0."""

    @abstractmethod
    def to_dict(self, *, steps: bool = False, witness: bool = False) -> dict[str, Any]:
        """What `--format json` prints."""

    @abstractmethod
    def text(self, *, steps: bool = False, witness: bool = False) -> str: ...

    @abstractmethod
    def _page(self, *, steps: bool = False, witness: bool = False) -> Page: ...

    @property
    def exit_status(self) -> int:
        return OK

    def latex(self, **extras: bool) -> str:
        """A fragment of a LaTeX document that needs only amsmath. It takes the extras that `text` does."""
        return as_latex(self._page(**extras))

    def markdown(self, **extras: bool) -> str:
        return as_markdown(self._page(**extras))

    def html(self, **extras: bool) -> str:
        """A whole page that needs no network and no script."""
        from symcausal.write.html import document  # most runs write text

        return document(self._html(**extras))

    def _html(self, **extras: bool) -> str:
        from symcausal.api.figures import figures
        from symcausal.write.html import as_html

        return as_html(self._page(**extras)) + figures(self, extras.get("steps", False))

    def styled(self, style: str | None) -> Self:
        """The same result, with counterfactuals in the style "pearl", "parentheses" or "superscript"."""
        styled = copy.copy(self)
        for name, part in vars(self).items():
            if isinstance(part, Expression | Names | Result):
                setattr(styled, name, part.styled(style))
        return styled

    def worksheet(self) -> str:
        """A file for `symcausal check` with the proof or, where there is none, the result as comments."""
        return "".join(f"# {line}\n" for line in self.text(steps=True).splitlines())

    def __bool__(self) -> bool:
        return self.exit_status == OK

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        from symcausal.write.html import fragment

        return fragment(self._html())

    def _repr_latex_(self) -> str:
        return self.latex()

    def _repr_markdown_(self) -> str:
        return self.markdown()

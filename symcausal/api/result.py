"""What every result can do. Each back end is imported on use, since most runs write only text."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Self

from symcausal.base.collector import seldom_collecting
from symcausal.base.errors import InputError
from symcausal.base.status import OK
from symcausal.write.document import Document, Extras
from symcausal.write.text import as_text


class Result(ABC):
    """`str()` is the text that the command prints, and the result is true when its exit status is 0.

    Every format takes the extras `steps`, `witness` and `alternatives`, where the result has them.
    """

    @abstractmethod
    def _record(self, extras: Extras) -> Mapping[str, Any]: ...

    @abstractmethod
    def _document(self, extras: Extras) -> Document: ...

    @seldom_collecting
    def _written(self, write: Callable[[Document], str], extras: Extras) -> str:
        return write(self._document(extras))

    @property
    def exit_status(self) -> int:
        return OK

    @seldom_collecting
    def to_dict(self, **extras: bool) -> dict[str, Any]:
        """What `--format json` prints."""
        return dict(self._record(Extras(**extras)))

    def text(self, **extras: bool) -> str:
        return self._written(as_text, Extras(**extras))

    def latex(self, *, width: float | None = None, **extras: bool) -> str:
        """A fragment of a LaTeX document that needs only amsmath, and fits a line of `width` points."""
        from symcausal.write.tex import as_latex

        return self._written(partial(as_latex, width=width), Extras(**extras))

    def markdown(self, **extras: bool) -> str:
        from symcausal.write.markdown import as_markdown

        return self._written(as_markdown, Extras(**extras))

    def html(self, **extras: bool) -> str:
        """A whole page that needs no network and no script."""
        from symcausal.write.html import as_html, page

        return page(self._written(as_html, Extras(**extras)))

    def styled(self, style: str | None) -> Self:
        """The same result, with counterfactuals in the style "pearl", "parentheses" or "superscript"."""
        styled = copy.copy(self)
        for name, part in vars(self).items():
            if hasattr(part, "styled"):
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

    def _repr_html_(self) -> str | None:
        from symcausal.write.html import as_html, fragment

        return _unless_too_large(lambda: fragment(self._written(as_html, Extras())))

    def _repr_latex_(self) -> str | None:
        return _unless_too_large(self.latex)

    def _repr_markdown_(self) -> str | None:
        return _unless_too_large(self.markdown)


def _unless_too_large(write: Callable[[], str]) -> str | None:
    """A notebook shows plain text where a richer format gives None."""
    try:
        return write()
    except InputError as error:
        if error.code != "limit":
            raise
        return None

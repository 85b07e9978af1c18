"""What every result can do."""

from abc import ABC, abstractmethod
from typing import Any

from symcausal.write.page import Page, as_latex, as_markdown

OK, WRONG, BAD_INPUT, UNDECIDED = 0, 1, 2, 3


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

    def worksheet(self) -> str:
        """A file for `symcausal check` with the proof or, where there is none, the result as comments."""
        return "".join(f"# {line}\n" for line in self.text(steps=True).splitlines())

    def __bool__(self) -> bool:
        return self.exit_status == OK

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return self.text()

    def _repr_latex_(self) -> str:
        return self.latex()

    def _repr_markdown_(self) -> str:
        return self.markdown()

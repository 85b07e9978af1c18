"""A problem file or an answer to one, where a worksheet was expected."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from symcausal.base.errors import InputError, NothingToCheck
from symcausal.base.source import Source
from symcausal.checker.files import CheckedFile
from symcausal.read.files import kind_of
from symcausal.read.problem import Options


@contextmanager
def explaining_problem_files(source: Source, options: Options) -> Iterator[None]:
    """Read as a worksheet, a problem file always fails, and for a reason that misleads.

    It gets instead the error that `grade` would give, or else the way to use it.
    """
    try:
        yield
    except InputError as error:
        if error.code == "limit":  # a second reading would have no bound
            raise
        # Only a failure needs these, and they are slow to import.
        from symcausal.grading.questions import questions_of
        from symcausal.read.assignment import is_problem_file

        if options.problem or kind_of(source) != "worksheet" or not is_problem_file(source):
            raise
        questions_of(replace(options, problem=source))
        message = f"{source.path} is a problem file: it has questions, and no step to check"
        advice = f"mark answers to it with: symcausal grade SUBMISSIONS --problem {source.path}"
        raise NothingToCheck(message, None, advice, "nothing-to-check") from None


def noting_answers(file: CheckedFile, source: Source, options: Options) -> CheckedFile:
    """Right answers are refuted without the graphs and numbers of their questions, so a note says why."""
    if options.problem or not file.first_false or any(each.chain.setting.graph for each in file.chains):
        return file
    from symcausal.read.assignment import has_questions  # most files have nothing refuted

    note = "if these answer an assignment, symcausal grade --problem FILE checks them against its questions"
    return replace(file, notes=[*file.notes, note]) if has_questions(source) else file

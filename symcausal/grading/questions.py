"""The questions of an assignment, each with its kind and its solution."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from symcausal.base import limits
from symcausal.base.allowance import AllowanceSpent, charge, file_allowance
from symcausal.base.errors import InputError, LimitReached, listing
from symcausal.base.source import Excerpt, Source
from symcausal.checker.judge import judge
from symcausal.checker.numeric import explained
from symcausal.checker.scope import StepScope
from symcausal.expr.binding import free_symbols, without_means
from symcausal.expr.nodes import Expr, Independence, terms_of, variables_in, variables_of
from symcausal.grading.memory import StepMemory
from symcausal.graph.criteria import CRITERIA
from symcausal.graph.observed import available
from symcausal.graph.set_questions import SetQuestion
from symcausal.identification.answers import Identification
from symcausal.identification.outcome import QueryOutcome
from symcausal.identification.query import identify_from
from symcausal.model.numbers import Cell, Undefined
from symcausal.read.assignment import WrittenQuestion, read_assignment
from symcausal.read.independence import as_symbols, claim_of, written_claim
from symcausal.read.problem import Options, Problem
from symcausal.read.scene import Scene

_ADJUSTMENT = "adjustment set for "
_MINIMAL = "minimal "


class AskedFormula(NamedTuple):
    """Derive a formula, or say that there is none."""

    outcome: QueryOutcome


class AskedNumber(NamedTuple):
    query: Expr
    value: Cell


class AskedIndependence(NamedTuple):
    claim: Independence
    is_affirmed: bool  # by the query, so that "yes" means that it holds
    holds: bool


class AskedSet(NamedTuple):
    query: Expr
    sets: SetQuestion
    is_minimal: bool


Asked = AskedFormula | AskedNumber | AskedIndependence | AskedSet


@dataclass
class AssignedQuestion:
    """`asked` is None in a problem with no query, where an answer derives its own first line."""

    written: WrittenQuestion
    options: Options
    asked: Asked | None = None
    memory: StepMemory = field(default_factory=StepMemory)

    def scene(self) -> Scene:
        """Each answer has its own, since a student may define names."""
        return Scene(self.options, self.written)

    @cached_property
    def problem(self) -> Problem:
        return self.scene().problem


def questions_of(options: Options) -> list[AssignedQuestion]:
    """A question that has no sure solution raises `InputError`, unless it asks for a formula."""
    found = read_assignment(options.problem or Source(""))
    if len(found) == 1:
        return [_question(found[0], options, True)]
    questions: list[AssignedQuestion] = []
    with file_allowance(limits.PROBLEM_FILE_WORK) as allowance:
        allowance.add_text(len(options.problem.text) if options.problem else 0)
        allowance.floor, allowance.search_work = 0, limits.CLAIM_WORK * 2 / 5  # as in a claim by itself
        for written in found:
            try:
                charge(_setting_work(written, options))
                questions.append(_question(written, options, False))
            except AllowanceSpent:
                message = "the questions up to this one take too much work to solve"
                raise InputError(
                    message, written.place, "split the problem file into parts", "limit"
                ) from None
    return questions


def _setting_work(written: WrittenQuestion, options: Options) -> float:
    """Each question goes over its declarations, which it may share with all the others."""
    graph = options.graph or written.graph
    parts = len(graph.names) + (len(graph.directed) + len(graph.bidirected)) / 100 if graph else 0
    texts = (statement.text.text for statement in written.statements if statement.keyword != "graph")
    return limits.ATTEMPT_WORK + parts + sum(map(len, texts)) / 4


def _question(written: WrittenQuestion, options: Options, is_alone: bool) -> AssignedQuestion:
    queries = [statement for statement in written.statements if statement.keyword == "query"]
    if queries[1:]:
        advice = "start each question with a line such as: question backdoor, 4 points"
        raise InputError("a second query leaves it unclear which is meant", queries[1].text.place(), advice)
    others = [statement for statement in written.statements if statement.keyword != "query"]
    question = AssignedQuestion(written._replace(statements=others), options)
    problem = question.problem
    if not queries:
        if not is_alone:
            raise InputError(f"question {written.name} has no query", written.place, "add query: P(y|do(x))")
        return question
    text = queries[0].text
    try:
        if text.text.lower().removeprefix(_MINIMAL).startswith(_ADJUSTMENT):
            question.asked = _asked_set(text, problem)
        elif queries[0].is_independence:
            question.asked = _asked_independence(text, problem)
        else:
            question = AssignedQuestion(written, options)
            question.asked = _asked_expression(question.problem)
    except LimitReached as error:
        raise InputError(f"this question is too large to solve: {error}", text.place()) from None
    except InputError as error:
        raise error.at(text.place()) from None
    return question


def _asked_set(text: Excerpt, problem: Problem) -> AskedSet:
    (query,), setting = problem.expressions(
        text.part(text.text.lower().index(_ADJUSTMENT) + len(_ADJUSTMENT))
    )
    terms, graph = terms_of(without_means(query)), setting.graph
    if graph is None or len(terms) != 1 or not terms[0].do or terms[0].given:
        advice = "give a graph, and write query: adjustment set for P(y|do(x))"
        raise InputError("an adjustment set is for one effect in a graph", advice=advice)
    exposures, outcomes = (graph.mask(variables_of(events)) for events in (terms[0].do, terms[0].outcomes))
    sets = SetQuestion(CRITERIA["adjustment set"], graph, exposures, outcomes)
    return AskedSet(query, sets, text.text.lower().startswith(_MINIMAL))


def _asked_independence(text: Excerpt, problem: Problem) -> AskedIndependence:
    text = text.part(0, len(text.text.rstrip("? ")))
    written = written_claim(as_symbols(text, problem.names) or text)
    (claim, is_affirmed), (link, setting) = claim_of(written, problem.context), problem.independence(written)
    scope = StepScope(setting, problem.names, problem.knowledge, False)
    decision = judge(replace(link, affirmed=True), scope).decision
    if decision.verdict not in ("proved", "refuted"):
        raise InputError(f"this independence could not be decided: {decision.limit}")
    return AskedIndependence(claim, is_affirmed, decision.verdict == "proved")


def _asked_expression(problem: Problem) -> AskedNumber | AskedFormula | None:
    query, knowledge = problem.query, problem.knowledge
    if query is None:
        return None
    if not knowledge or problem.given or free_symbols(query):
        return asked_formula(query, problem)
    value = knowledge.value(query)
    if not isinstance(value, Undefined):
        return AskedNumber(query, value)
    asked = asked_formula(query, problem)
    if asked.outcome.found.verdict != "not_identifiable":
        domains = problem.setting.domains
        undeclared = listing(sorted(name for name in variables_in(query) if not domains.of(name)))
        advice = (
            f"declare the values of its variables, as in: values {undeclared}: 0, 1" if undeclared else None
        )
        raise InputError(f"the query has no value: {explained(value)}", advice=advice)
    return asked


def asked_formula(query: Expr, problem: Problem) -> AskedFormula:
    setting = problem.setting
    sources = available(setting.graph, problem.given or None)
    found = Identification("undecided", cause="there is no graph, and no distribution is given")
    if setting.graph or sources or setting.assumptions:
        found = identify_from(query, setting, sources)
    return AskedFormula(QueryOutcome(query, setting, sources, found))

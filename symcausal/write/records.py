"""The JSON of verdicts, as types. Expressions are in the plain syntax, and numbers are exact strings."""

from typing import NotRequired, TypedDict

from symcausal.base.errors import ErrorRecord

Assignment = dict[str, int | str]  # of the free symbols


class ConditionRecord(TypedDict):
    x: list[str]
    y: list[str]
    given: list[str]
    cut_into: list[str]
    cut_out_of: list[str]


class ProofStepRecord(TypedDict):
    expression: str
    rule: str
    condition: ConditionRecord | None
    conditions: list[ConditionRecord]  # all of them, for a block of like steps
    position: list[int]
    backward: bool


MoveRecord = TypedDict(
    "MoveRecord", {"rule": str, "from": str, "to": str, "condition": ConditionRecord | None}
)


class TableRecord(TypedDict):
    parents: list[str]
    rows: list[list[str]]


class ModelRecord(TypedDict):
    values: dict[str, list[int | str]]
    latent: list[str]
    tables: dict[str, TableRecord]


class SidesRecord(TypedDict):
    at: Assignment
    left: str
    right: str


class FunctionRowRecord(TypedDict):
    arguments: list[str]
    value: str


class CounterexampleRecord(SidesRecord):
    model: ModelRecord | None  # stated numbers that fix both sides need none
    functions: NotRequired[dict[str, list[FunctionRowRecord]]]


class WitnessRecord(TypedDict):
    functions: NotRequired[dict[str, list[FunctionRowRecord]]]
    models: list[ModelRecord]
    at: Assignment
    values: list[str]


class PlaceRecord(TypedDict):
    path: str
    cell: int | None
    line: int


class NeedRecord(TypedDict):
    claim: str
    stated: PlaceRecord | None
    likely_slip: bool


class ProblemRecord(TypedDict):
    code: str
    message: str | None
    needs: ConditionRecord | None
    open_path: str | None
    help: str | None


class VerdictRecord(TypedDict):
    """What `equal` and a checked step share."""

    verdict: str
    left: str | None
    relation: str | None
    right: str | None
    counterexample: CounterexampleRecord | None
    limit: str | None
    needs: list[NeedRecord]
    assumptions: list[str]
    problem: ProblemRecord | None
    values: NotRequired[SidesRecord]


class HintRecord(TypedDict):
    expression: str | None
    change: NotRequired[str]
    message: NotRequired[str]


class StepRecord(VerdictRecord):
    line: int
    column: int
    end_line: int
    end_column: int
    cell: int | None
    independence: ConditionRecord | None
    cited: str | None
    rules: list[str]
    moves: list[MoveRecord]
    skipped: int | None
    reason: str
    rounded: bool
    reading: str | None
    error: NotRequired[ErrorRecord]
    hint: NotRequired[HintRecord]


class GoalRecord(TypedDict):
    reached: bool
    missing: list[str]


class ChainRecord(TypedDict):
    path: str | None
    line: int
    cell: int | None
    graph: str | None
    graph_origin: str | None
    steps: list[StepRecord]
    goal: GoalRecord | None
    hint: NotRequired[ProofStepRecord | HintRecord]


class PremiseRecord(PlaceRecord):
    claim: str


class SkippedRecord(PlaceRecord):
    code: str


class SummaryRecord(TypedDict):
    steps: int
    proved: int
    refuted: int
    undecided: int
    unreadable: int
    first_false_step: int | None
    first_false_path: str | None
    first_false_line: int | None
    first_false_cell: int | None
    wrong_reasons: int
    goal_reached: bool | None
    most_rules_skipped: int | None
    unexplained_steps: int
    conditional: int
    unstated_needs: int


class FileRecord(TypedDict):
    path: str
    derivations: list[ChainRecord]
    error: ErrorRecord | None
    premises: list[PremiseRecord]
    skipped: list[SkippedRecord]
    passed_over: int
    notes: list[str]
    summary: SummaryRecord
    status: int

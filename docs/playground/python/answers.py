"""What the page shows for a request. Each answer comes in updates, the quick and important ones first.

An update has any of `status`, `marks` for the editors, `sections` of HTML, and `copies` for the clipboard.
"""

import json
from base64 import b64decode
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import symcausal as sc
from symcausal.api.result import Result
from symcausal.base.errors import Diagnostic, InputError, NothingToCheck, Place
from symcausal.base.source import Source, decoded
from symcausal.base.status import BAD_INPUT, OK, UNDECIDED, WRONG
from symcausal.base.workers import as_input_error
from symcausal.editor.analysis import Analysis
from symcausal.write.document import (
    Banner,
    Block,
    ChainEntry,
    Document,
    Extras,
    Figure,
    Fold,
    Grids,
    Notice,
    Remarks,
    Ruling,
    Stack,
)
from symcausal.write.html import as_html
from symcausal.write.views.checked import file_document
from symcausal.write.views.grades import grade_sentence

Update = dict[str, Any]

_TONES = {OK: "good", WRONG: "bad", BAD_INPUT: "bad", UNDECIDED: "open"}
_FIELDS = {
    "<graph>": "graph",
    "<query>": "query",
    "<given>": "given",
    "<assume>": "assume",
    "<model>": "numbers",
}
_LISTED = 30  # adjustment sets, and independencies
_latest: Analysis | None = None  # the last check, whose verdicts on unchanged chains the next one reuses


@dataclass(frozen=True)
class Request:
    """The page's fields. `suffix` names the format of `text`, and `data` is an opened file in base 64."""

    task: str
    text: str = ""
    suffix: str = ""
    hint: bool = False
    graph: str = ""
    query: str = ""
    given: str = ""
    assume: str = ""
    numbers: str = ""
    binary: bool = False
    name: str = ""
    data: str = ""

    @property
    def path(self) -> str:
        return f"input{self.suffix}"


def answer(request_json: str) -> Iterator[str]:
    request = Request(**json.loads(request_json))
    try:
        yield from map(json.dumps, _TASKS[request.task](request))
    except Exception as error:
        yield json.dumps(_failure(request, as_input_error(error)))


def _status(tone: str, words: str) -> dict[str, str]:
    return {"tone": tone, "words": words}


def _failure(request: Request, error: InputError) -> Update:
    if isinstance(error, NothingToCheck) or error.code == "nothing-to-check":
        return {"status": _status("idle", "Nothing to check yet"), "marks": []}
    notice = [Notice("error", error.diagnostic())]
    return {
        "status": _status("bad", error.message),
        "marks": list(_marks(request, notice)),
        "sections": {"error": as_html(notice)},
    }


def _unstacked(document: Document) -> Iterator[Block]:
    for block in document:
        yield from _unstacked(block.blocks) if isinstance(block, Stack) else [block]


def _marks(request: Request, document: Document) -> Iterator[Update]:
    for block in _unstacked(document):
        match block:
            case Notice():
                yield from _mark(request, block.mark, block.diagnostic.place, block.diagnostic)
            case ChainEntry():
                for step in block.steps:
                    place = step.diagnostic and step.diagnostic.place
                    yield from _mark(request, step.mark, place or step.place, step.diagnostic)


def _mark(request: Request, kind: str, place: Place | None, found: Diagnostic | None) -> Iterator[Update]:
    """Nothing for a place in no editor, such as a line of a notebook's cell."""
    if place is None or place.cell is not None:
        return
    field = "text" if place.path == request.path else _FIELDS.get(place.path)
    if field is None:
        return
    lines, above = getattr(request, field).split("\n"), 0
    if field in ("given", "assume") and place.source_line in lines:  # each was read alone
        above = lines.index(place.source_line) - (place.line - 1)
    yield {
        "field": field,
        "kind": kind,
        "start": (place.line + above, place.column),
        "end": (place.stop[0] + above, place.stop[1]),
        "message": found and "\n".join([found.message, *found.lines]),
    }


def _check(request: Request) -> Iterator[Update]:
    global _latest
    if not request.text.strip():
        raise NothingToCheck("the text is blank")
    _latest = Analysis(Source(request.text, request.path), _latest, request.hint)
    file = _latest.file
    if file.error:
        raise file.error
    report = sc.Report([file], with_steps=True)
    *blocks, closing = (block for block in file_document(file, 0, True) if not isinstance(block, Banner))
    # The summary, which opens and closes a report, is the page's status.
    blocks.append(Stack(closing.blocks[:-1]) if isinstance(closing, Stack) else closing)
    yield {
        "status": _status(_TONES[report.exit_status], grade_sentence(file)),
        "marks": list(_marks(request, blocks)),
        "sections": {"steps": as_html(blocks)},
    }
    yield {"copies": {"latex": report.latex()}}


def _lines(text: str) -> list[str] | None:
    return [line for line in text.split("\n") if line.strip()] or None


def _parts(result: Result, **extras: bool) -> tuple[Document, Document]:
    """The result's picture of the whole graph, which has its own place on the page, and the rest."""
    blocks = list(result._document(Extras(**extras)))
    first = next((block for block in blocks if isinstance(block, Figure)), None)
    return [first] if first else [], [block for block in blocks if block is not first]


def _verdict(result: Result, verdict: str) -> Update:
    picture, rest = _parts(result)
    is_marked = any(
        isinstance(block, Figure) and block.marks != Figure(block.graph).marks for block in picture
    )
    return {
        "status": _status(_TONES[result.exit_status], verdict.replace("_", " ").capitalize()),
        "sections": {"answer": as_html(rest), **({"picture": as_html(picture)} if is_marked else {})},
        "copies": {"latex": result.latex()},
    }


def _identify(request: Request, graph: sc.Graph | None) -> Iterator[Update]:
    given, assume = _lines(request.given), _lines(request.assume)
    found = sc.identify(request.query, graph, given, assume=assume, binary=request.binary)
    yield _verdict(found, found.verdict)
    if found.formula is None:
        yield {"sections": {"answer": as_html(_parts(found, witness=True)[1])}, "offers_bounds": True}
        return
    if found.proof is not None:
        blocks = _parts(found, steps=True)[1]
        proof = [block._replace(remarks=()) if isinstance(block, Ruling) else block for block in blocks]
        copies = {"proof": found.latex(steps=True), "worksheet": found.worksheet()}
        yield {"sections": {"proof": as_html(proof)}, "copies": copies}
    if len(found.alternatives) > 1:
        rulings = (block for block in _parts(found, alternatives=True)[1] if isinstance(block, Ruling))
        yield {
            "sections": {"alternatives": as_html([other for ruling in rulings for other in ruling.sequel])}
        }


def _bounds(request: Request, graph: sc.Graph | None) -> Iterator[Update]:
    given, assume = _lines(request.given), _lines(request.assume)
    numbers = f"{request.numbers}\n" if request.numbers.strip() else None  # so never taken for a file's name
    found = sc.bounds(request.query, graph, assume=assume, binary=request.binary, given=given, model=numbers)
    yield _verdict(found, found.verdict)
    if models := [block for block in _unstacked(_parts(found, witness=True)[1]) if isinstance(block, Grids)]:
        fold = Fold("The models that reach these bounds", lambda: models)
        yield {"sections": {"answer": as_html([*_parts(found)[1], fold])}}


def _listed(result: Result) -> str:
    return as_html([Remarks(str(result).splitlines())])


def _about_a_graph(request: Request) -> Iterator[Update]:
    graph = sc.Graph(request.graph) if request.graph.strip() else None
    picture = as_html([Figure(graph.diagram)]) if graph else ""
    copies = {"tikz": graph.to_tikz()} if graph and picture else {}
    yield {"marks": [], "sections": {"picture": picture}, "copies": copies}
    if request.query.strip():
        yield from (_identify if request.task == "identify" else _bounds)(request, graph)
    else:
        yield {"status": _status("idle", "Enter a query, such as P(y|do(x))")}
    if graph and graph.exposure and graph.outcome:
        yield {"sections": {"adjustment": _listed(graph.adjustment_sets(limit=_LISTED))}}
    if graph and picture:
        yield {"sections": {"independencies": _listed(graph.independencies(limit=_LISTED))}}


def _open(request: Request) -> Iterator[Update]:
    text = Source(decoded(b64decode(request.data), request.name)).text
    yield {"opened": {"text": text, "suffix": PurePath(request.name).suffix.lower()}}


_TASKS: dict[str, Callable[[Request], Iterator[Update]]] = {
    "check": _check,
    "identify": _about_a_graph,
    "bounds": _about_a_graph,
    "open": _open,
}

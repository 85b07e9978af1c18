"""The language server: diagnostics, hover and quick fixes."""

import asyncio
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path, PurePath

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from symcausal.base.source import Source
from symcausal.editor.analysis import Analysis, Superseded
from symcausal.editor.findings import Finding, description
from symcausal.editor.fixes import fixes_for
from symcausal.editor.positions import Positions
from symcausal.formats.documents.project import Workspace
from symcausal.write.markdown import fenced

_PAUSE = 0.4  # seconds without an edit, after which a preview is followed by a check of the whole
_SUFFIXES = {"latex": ".tex", "tex": ".tex", "markdown": ".md", "rmd": ".Rmd", "quarto": ".qmd"}
_MOST_FIXED = 5  # findings in one request, since a selection may hold the whole file
Severity = types.DiagnosticSeverity
_SEVERITIES = {
    "likely-slip": Severity.Warning,
    "unfinished": Severity.Warning,
    "unstated-need": Severity.Information,
    "undecided": Severity.Information,
}


class Buffer:
    """An open file. `analysis` is of its present text, or of the last one that was checked."""

    def __init__(self, item: types.TextDocumentItem) -> None:
        self.uri, self.version = item.uri, item.version
        path = to_fs_path(item.uri) if item.uri.startswith("file:") else None
        suffix = "" if path and PurePath(path).suffix else _SUFFIXES.get(item.language_id, "")
        self.path = (path or "untitled") + suffix
        self.real_path = Path(self.path).resolve()
        self.take(item.text)
        self.analysis: Analysis | None = None
        self.checking: asyncio.Task[None] | None = None

    def take(self, text: str) -> None:
        self.source, self.has_mark = Source(text, self.path), text.startswith("\ufeff")
        self.newline = "\r\n" if "\r\n" in text else "\n"


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__("symcausal", version("symcausal"))
        self.buffers: dict[str, Buffer] = {}

    def positions(self, buffer: Buffer) -> Positions:
        encoding = self.workspace.position_encoding or types.PositionEncodingKind.Utf16
        return Positions(buffer.source, getattr(encoding, "value", encoding), buffer.has_mark)

    def files_around(self, buffer: Buffer) -> Workspace:
        roots = [*(to_fs_path(folder) for folder in self.workspace.folders), self.workspace.root_path]
        folders = (Path(root).resolve() for root in roots if root)
        unsaved = {each.real_path: each.source.text for each in self.buffers.values()}
        return Workspace(next(filter(buffer.real_path.is_relative_to, folders), None), unsaved)

    def check(self, buffer: Buffer, pause: float = 0) -> None:
        """Start a check of the whole text, in place of any that is under way."""
        if buffer.checking:
            buffer.checking.cancel()
        buffer.checking = asyncio.create_task(self._check(buffer, pause))

    async def _check(self, buffer: Buffer, pause: float) -> None:
        await asyncio.sleep(pause)
        is_wanted = True

        def poll() -> None:
            if not is_wanted:
                raise Superseded

        def analysed(source: Source, files: Workspace) -> Analysis | None:
            with suppress(Superseded):
                return Analysis(source, buffer.analysis, files=files, poll=poll)
            return None

        try:
            analysis = await asyncio.to_thread(analysed, buffer.source, self.files_around(buffer))
        finally:
            is_wanted = False
        if analysis:
            self.publish(buffer, analysis)

    def check_dependents(self, path: Path) -> None:
        """Those that took macros or text from a file."""
        for buffer in self.buffers.values():
            if buffer.analysis and path != buffer.real_path and path in buffer.analysis.files.consulted:
                self.check(buffer, _PAUSE)

    def publish(self, buffer: Buffer, analysis: Analysis) -> None:
        buffer.analysis, positions = analysis, self.positions(buffer)
        found = [_diagnostic(each, analysis, positions) for each in analysis.findings if each.diagnostic]
        params = types.PublishDiagnosticsParams(buffer.uri, list(filter(None, found)), buffer.version)
        self.text_document_publish_diagnostics(params)

    async def analysed(self, uri: str) -> tuple[Buffer, Analysis] | None:
        """Wait for the findings on the present text."""
        while (buffer := self.buffers.get(uri)) and buffer.checking:
            if buffer.analysis and buffer.analysis.source is buffer.source:
                return buffer, buffer.analysis
            if buffer.checking.done():
                break
            await asyncio.wait([buffer.checking])
        return None


def _diagnostic(finding: Finding, analysis: Analysis, positions: Positions) -> types.Diagnostic | None:
    found, step = finding.diagnostic, finding.step
    if found is None:
        return None
    severity, message = _SEVERITIES.get(found.code, Severity.Error), found.message
    if step and step.decision.verdict == "unreadable" and analysis.file.is_document:
        severity, message = Severity.Hint, f"not checked: {message}"  # the author wasn't writing for us
    elif found.place and found.place.path != analysis.source.path:
        message = f"{message}, on {found.place.within(analysis.source.path)}"
    span = positions.range(finding.start, finding.end)
    return types.Diagnostic(
        span, "\n".join([message, *found.lines]), severity, found.code, source="symcausal"
    )


server = Server()


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def opened(params: types.DidOpenTextDocumentParams) -> None:
    buffer = server.buffers[params.text_document.uri] = Buffer(params.text_document)
    server.check(buffer)
    server.check_dependents(buffer.real_path)


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def changed(params: types.DidChangeTextDocumentParams) -> None:
    if (buffer := server.buffers.get(params.text_document.uri)) is None:
        return
    # pygls keeps a copy too, but it also ends lines at a form feed or U+2028, as no editor does.
    for change in params.content_changes:
        if isinstance(change, types.TextDocumentContentChangePartial):
            start, end = map(server.positions(buffer).offset, (change.range.start, change.range.end))
            text, new = buffer.source.text, change.text.replace("\r\n", "\n")
            buffer.source = Source(text[:start] + new + text[end:], buffer.path)
        else:
            buffer.take(change.text)
    buffer.version = params.text_document.version
    server.check(buffer)
    server.check_dependents(buffer.real_path)
    if preview := buffer.analysis and buffer.analysis.preview(buffer.source):
        server.publish(buffer, preview)
        server.check(buffer, _PAUSE)


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def saved(params: types.DidSaveTextDocumentParams) -> None:
    """Files that aren't open may have changed since the last check."""
    if buffer := server.buffers.get(params.text_document.uri):
        server.check(buffer)


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def closed(params: types.DidCloseTextDocumentParams) -> None:
    if buffer := server.buffers.pop(params.text_document.uri, None):
        if buffer.checking:
            buffer.checking.cancel()
        server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(buffer.uri, []))
        server.check_dependents(buffer.real_path)


@server.feature(types.TEXT_DOCUMENT_HOVER)
async def hover(params: types.HoverParams) -> types.Hover | None:
    if not (current := await server.analysed(params.text_document.uri)):
        return None
    positions, analysis = server.positions(current[0]), current[1]
    at = positions.offset(params.position)
    if not (finding := finding_at(analysis, at)):
        return None
    parts = await asyncio.to_thread(description, finding)
    text = fenced("\n\n".join(filter(None, parts)), "text")  # so the author's text stays text
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, text), positions.range(*finding[:2]))


def finding_at(analysis: Analysis, at: int) -> Finding | None:
    """The step under the pointer, or else the next one on its line, whose left side or sign it may be on."""
    line_end = analysis.source.text.find("\n", at) % (len(analysis.source.text) + 1)
    near = [each for each in analysis.findings if at <= each.end and each.start <= line_end]
    return min(near, key=lambda each: max(0, each.start - at), default=None)


@server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
async def code_actions(params: types.CodeActionParams) -> list[types.CodeAction]:
    only = params.context.only
    if (only and types.CodeActionKind.QuickFix not in only) or not (
        current := await server.analysed(params.text_document.uri)
    ):
        return []
    buffer, analysis = current
    positions, actions = server.positions(buffer), []
    start, end = positions.offset(params.range.start), positions.offset(params.range.end)
    faults = [
        each for each in analysis.findings if each.diagnostic and each.start <= end and start <= each.end
    ]
    for finding in faults[:_MOST_FIXED]:
        mended = list(filter(None, [_diagnostic(finding, analysis, positions)]))
        for fix in await asyncio.to_thread(fixes_for, analysis, finding):
            edit = types.TextEdit(positions.range(fix.start, fix.end), fix.text.replace("\n", buffer.newline))
            changes = types.WorkspaceEdit({buffer.uri: [edit]})
            actions.append(types.CodeAction(fix.title, types.CodeActionKind.QuickFix, mended, edit=changes))
    return actions if buffer.source is analysis.source else []

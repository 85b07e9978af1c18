"""An editor's end of the protocol, talking to `symcausal lsp` in a process of its own."""

import asyncio
import sys
from collections import defaultdict
from contextlib import asynccontextmanager

from lsprotocol import types
from pygls.lsp.client import LanguageClient


class Editor(LanguageClient):
    def __init__(self):
        super().__init__("test", "1")
        self.published, self.versions = defaultdict(asyncio.Queue), defaultdict(int)
        self.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda p: self.published[p.uri].put_nowait(p))

    async def diagnostics(self, uri):
        """The next ones that are published for the present version."""
        while True:
            found = await asyncio.wait_for(self.published[uri].get(), 120)
            if found.version in (None, self.versions[uri]):
                return list(found.diagnostics)

    async def open(self, uri, text, language=""):
        item = types.TextDocumentItem(uri, language, self.versions[uri], text)
        self.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return await self.diagnostics(uri)

    async def edit(self, uri, text, span=None):
        self.versions[uri] += 1
        whole = types.TextDocumentContentChangeWholeDocument(text)
        change = types.TextDocumentContentChangePartial(span, text) if span else whole
        document = types.VersionedTextDocumentIdentifier(self.versions[uri], uri)
        self.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        return await self.diagnostics(uri)

    async def hover(self, uri, line, character):
        params = types.HoverParams(types.TextDocumentIdentifier(uri), types.Position(line, character))
        found = await self.text_document_hover_async(params)
        return found and found.contents.value

    async def fixes(self, uri, diagnostic):
        context = types.CodeActionContext([diagnostic])
        params = types.CodeActionParams(types.TextDocumentIdentifier(uri), diagnostic.range, context)
        return await self.text_document_code_action_async(params)


def span(line, start, end):
    return types.Range(types.Position(line, start), types.Position(line, end))


@asynccontextmanager
async def editor_in(folder):
    editor = Editor()
    await editor.start_io(sys.executable, "-m", "symcausal", "lsp")
    try:
        params = types.InitializeParams(types.ClientCapabilities(), root_uri=folder.as_uri())
        await editor.initialize_async(params)
        editor.initialized(types.InitializedParams())
        yield editor
    finally:
        await editor.shutdown_async(None)
        editor.exit(None)
        await editor.stop()

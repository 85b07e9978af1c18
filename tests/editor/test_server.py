"""The server, driven over its standard input and output by the client of pygls."""

import asyncio

from lsprotocol import types

from symcausal.base.source import Source
from symcausal.editor.positions import Positions
from tests.editor.client import editor_in, span
from tests.editor.papers import paper


async def a_worksheet(editor, folder):
    uri = (folder / "never saved.causal").as_uri()
    (wrong,) = await editor.open(uri, "graph: X -> Y\nP(y|do(x)) = P(y)\n")
    assert (wrong.range, wrong.severity) == (span(1, 13, 17), types.DiagnosticSeverity.Error)
    assert await editor.edit(uri, "|x", span(1, 16, 16)) == []
    assert "by rule 2" in await editor.hover(uri, 1, 14)
    assert await editor.hover(uri, 0, 3) is None
    (bad,) = await editor.edit(uri, "graph: X -> Y\nP(w) = P(y)\n")
    assert (bad.range, bad.code) == (span(1, 2, 3), "unknown-variable")
    editor.text_document_did_close(types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(uri)))
    assert await editor.diagnostics(uri) == []


async def notes_with_emoji_and_crlf(editor):
    uri = "untitled:Untitled-1"
    (need,) = await editor.open(uri, "A\fB\u2028C\r\n\r\n😀😀 so $P(a|b) = P(a)$\r\n", "markdown")
    assert (need.range, need.code) == (span(2, 18, 22), "unstated-need")
    assert "needs: A _||_ B  (not stated)" in await editor.hover(uri, 2, 19)
    fixes = {action.title: action.edit.changes[uri] for action in await editor.fixes(uri, need)}
    (edit,) = fixes["Declare A _||_ B"]
    assert edit.new_text == "<!-- symcausal assume: A _||_ B -->\r\n"
    assert await editor.edit(uri, edit.new_text, edit.range) == []
    assert "proved" in await editor.hover(uri, 3, 19)


async def a_chapter(editor, folder):
    main = "\\documentclass{book}\n\\def\\joint{P(a,b)}\n\\begin{document}\\input{parts/one}\\end{document}"
    (folder / "main.tex").write_text(main)
    (folder / "parts").mkdir()
    (folder / "parts/one.tex").write_text("")
    uri = (folder / "parts/one.tex").as_uri()
    assert await editor.open(uri, "$P(a|b) P(b) = \\joint$") == []
    assert "by chain rule" in await editor.hover(uri, 0, 17)
    assert await editor.open((folder / "main.tex").as_uri(), main.replace("P(a,b)", "P(a) + P(b)")) == []
    (wrong,) = await editor.diagnostics(uri)
    assert (wrong.range, wrong.severity) == (span(0, 15, 21), types.DiagnosticSeverity.Error)


async def a_long_paper(editor, folder):
    uri, text = (folder / "long.tex").as_uri(), paper(2, "Words. " * 1200 + "\n\n")
    before = await editor.open(uri, text)
    at_once = await editor.edit(uri, text.replace("P(h_0) + P(g_0)", "P(h_0) +\n 1"))
    assert len(at_once) == len(before) + 1
    assert await editor.diagnostics(uri) == at_once  # from the check of the whole


def test_a_session(tmp_path):
    async def session():
        async with editor_in(tmp_path) as editor:
            await a_worksheet(editor, tmp_path)
            await notes_with_emoji_and_crlf(editor)
            await a_chapter(editor, tmp_path)
            await a_long_paper(editor, tmp_path)

    asyncio.run(session())


def test_positions_in_each_encoding():
    source = Source("\ufeffé😀x\r\nb")
    for encoding, column in ("utf-8", 9), ("utf-16", 4), ("utf-32", 3):
        positions = Positions(source, encoding, has_mark=True)
        assert positions.position(2) == types.Position(0, column)
        places = [(0, column), (0, 99), (1, 0), (9, 0)]
        assert [positions.offset(types.Position(*place)) for place in places] == [2, 3, 4, 5]

"""What the grammar can't see: which bars are brackets, words that are signs, cuts and struck conditions."""

from collections.abc import Sequence
from itertools import accumulate, pairwise, takewhile

from symcausal.base.allowance import charge
from symcausal.base.source import excerpt
from symcausal.syntax.commands import WORDS
from symcausal.syntax.heads import HEADS
from symcausal.syntax.lexemes import OPERAND_ENDS, Lexeme, closer_of, depth_change
from symcausal.syntax.lexer import lex_text

_JOINING_WORDS = {**WORDS, "given": ("BAR", "|"), "in": ("RELATION", "in"), "s.t.": ("COLON", ":")}
_LEFT_ALONE = frozenset({"COMMA", "SUB", "SUP", "MARK", "SIGN", "ACCENT", "FRACTION"})
_SENTENCE_COMMAS = (("COMMA", "AND"), ("COMMA", "OR"))


def mended(lexemes: Sequence[Lexeme], is_document: bool) -> Sequence[Lexeme]:
    """With the bars of absolute values as brackets, and a signed number after an operator in brackets too.

    In a document a comma or a bar with nothing after it is only a slip of the pen.
    """
    found: list[Lexeme] = []
    bars: list[list[int]] = [[]]  # in each open bracket
    for position, lexeme in enumerate(lexemes):
        kind = lexeme.type
        is_letter = kind == "NAME" and len(lexeme.text) == 1 and not (found and found[-1].text == "Δ")
        if is_letter or kind in _LEFT_ALONE or (kind == "NAME" and not is_document):
            found.append(lexeme)
            continue
        if (
            kind in ("CLOSE", "END", "BAR")
            and is_document
            and found
            and found[-1].type == "COMMA"
            and not bars[-1]
        ):
            found.pop()
        if (
            is_document
            and kind in ("NAME", "TEXT")
            and found
            and found[-1].text == "Δ"
            and lexeme.text not in HEADS
        ):
            lexeme = Lexeme("NAME", f"Δ{lexeme.text}", found.pop().start, lexeme.end, lexeme.font)
        if lexeme.text == "for all" and found and found[-1].type in ("BEGIN", "COMMA"):
            continue  # under a sum
        if kind in ("OPEN", "BEGIN"):
            bars.append([])
        elif kind in ("CLOSE", "END") and len(bars) > 1:
            if inside := bars.pop():
                _pair(found, inside)
        elif kind == "BAR" and is_document and _doubles_only_bar(found, bars[-1], lexemes[position + 1 :]):
            found[-1] = found[-1].like("BAR", "‖")
            continue
        elif kind == "BAR":
            bars[-1].append(len(found))
        elif (
            kind == "NUMBER"
            and position > 1
            and found[-1].text == "-"
            and found[-2].type in ("SIGN", "TIMES")
        ):
            found[-1:] = [lexeme.like("OPEN", "("), found[-1], lexeme]
            lexeme = lexeme.like("CLOSE", ")")
        found.append(lexeme)
    _pair(found, bars[0])
    return found


def _doubles_only_bar(before: Sequence[Lexeme], bars: Sequence[int], after: Sequence[Lexeme]) -> bool:
    """Whether a bar is the second stroke of the double one in `KL(q||p)`, and no part of a norm."""
    if list(bars) != [len(before) - 1] or len(before) < 2 or before[-2].type not in OPERAND_ENDS:
        return False
    charge(len(after) // 16)
    depths = accumulate(map(depth_change, after))
    level = takewhile(lambda pair: pair[0] >= 0, zip(depths, after, strict=True))
    return not any(lexeme.type == "BAR" and not depth for depth, lexeme in level)


def _pair(lexemes: list[Lexeme], bars: list[int]) -> None:
    """Of an odd number of bars, one conditions: the first that stands between two operands."""
    if len(bars) < 2:
        return
    opening: list[int] = []
    has_condition = len(bars) % 2 == 0
    for at in bars:
        follows_operand = at > 0 and lexemes[at - 1].type in OPERAND_ENDS
        if opening and follows_operand:
            for place, kind in ((opening.pop(), "OPEN"), (at, "CLOSE")):
                lexemes[place] = lexemes[place].like(kind, lexemes[place].text)
        elif follows_operand and not has_condition:
            has_condition = True
        else:
            opening.append(at)


def without_cuts(lexemes: Sequence[Lexeme]) -> tuple[list[Lexeme], list[tuple[str, list[Lexeme]]]]:
    """An independence without the graph that it is said of, and that graph's cuts: "into" or "out"
    of names.
    """
    texts = [*(lexeme.text for lexeme in lexemes), "$", "$", "$"]
    for start, lexeme in enumerate(lexemes):
        graph = start + 1 + (texts[start + 1] == "")
        is_graph = texts[graph] == "G" and texts[graph + 1] in ("_", "", "$")
        if (
            lexeme.type in ("SUB", "SUP")
            and start
            and lexemes[start - 1].type == "PERP"
            and texts[start + 1] != "$"
        ):
            end = closer_of(lexemes, start + 1) + 1
        elif (is_graph and lexeme.text in ("_", "in")) or texts[start : start + 2] == ["once", "the"]:
            end = len(lexemes)
        else:
            continue
        cuts: list[tuple[str, list[Lexeme]]] = []
        for at in range(start, end - 1):
            if texts[at] in ("bar", "overline", "underline"):
                names = lexemes[at + 2 : closer_of(lexemes, at + 1)]
            elif texts[at] in ("into", "of"):
                names = list(takewhile(lambda word: word.text not in ("and", "are"), lexemes[at + 1 : end]))
            else:
                continue
            cuts.append(("out" if texts[at] in ("underline", "of") else "into", list(names)))
        if cuts or end - start <= 4:
            return [*lexemes[:start], *lexemes[end:]], cuts
    return list(lexemes), []


def _joins_letters(words: Sequence[str]) -> bool:
    """Whether words are like `A or B` and `and not`, with nothing but signs and capital letters."""
    is_letter = [len(word) == 1 and word.isupper() for word in words if word not in WORDS]
    return len(is_letter) < len(words) and all(is_letter)


def as_mathematics(text: Lexeme, is_document: bool) -> list[Lexeme]:
    """Words in a formula are a name, unless they join names, as in `\\text{rain | cloud}`."""
    if text.type != "TEXT":
        return [text]
    words = text.text
    if words in _JOINING_WORDS:
        parts = [Lexeme(*_JOINING_WORDS[words], 0, 0)]
    elif is_document and _joins_letters(words.split()):
        parts = lex_text(excerpt(f"{words} "))
    elif (
        words.startswith(("do(", "do ("))
        or words in ("arg max", "arg min")
        or (is_document and (words[0].isdigit() or set(words) & set("|=,")))
    ):
        parts = lex_text(excerpt(words))
    else:
        parts = []
    kinds = [part.type for part in parts]
    is_sentence = "UNKNOWN" in kinds or any(pair in _SENTENCE_COMMAS for pair in pairwise(kinds))
    if not parts or (is_document and is_sentence and "BAR" not in kinds):
        parts = [Lexeme("NAME", words, 0, 0, text.font)]
    for part in parts:
        part.start, part.end = text.start, text.end
    return parts


def without_struck_conditions(lexemes: Sequence[Lexeme]) -> list[Lexeme]:
    """A side without the conditions that `\\cancel` strikes out. A struck factor or outcome still counts."""
    kept: list[Lexeme] = []
    is_after_bar = [False]  # in each open bracket
    hidden = 0  # brackets opened within what is struck out
    for lexeme in lexemes:
        if lexeme.type == "BAR" and not hidden:
            is_after_bar[-1] = True
        if lexeme.is_struck and (hidden or (is_after_bar[-1] and depth_change(lexeme) >= 0)):
            hidden += depth_change(lexeme)
            continue
        if depth_change(lexeme) > 0:
            is_after_bar.append(is_after_bar[-1] and bool(kept) and kept[-1].text == "do")
        elif depth_change(lexeme) < 0 and len(is_after_bar) > 1:
            is_after_bar.pop()
            while kept and kept[-1].type in ("BAR", "COMMA"):
                kept.pop()
        if not (lexeme.type == "COMMA" and kept and kept[-1].type in ("BAR", "COMMA", "OPEN")):
            kept.append(lexeme)
    return kept

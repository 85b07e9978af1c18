"""Breaking a formula into lines that fit, at its structure: between summands first, then between factors."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, chain, pairwise, repeat

from symcausal.base import limits
from symcausal.expr.names import Names
from symcausal.write.document import Member, formula
from symcausal.write.widths import (
    DISPLAY,
    SCRIPT,
    TEXT,
    Box,
    boxes_of,
    gap,
    group_end,
    math_width,
    row_width,
    tokens_of,
)

INDENT = r"\qquad"
_OPENING = 30.0  # of a further line: its indent, and the sign that leads it
_BRACKETS = 14.0  # that stay with a name, as in `P(`
_LINE_COST, _DEPTH_COST, _ANYWHERE = 30, 12, 2000
_SLASH = r"\Big/"
_WIDEST_LIMITS = 75.0  # under a sum sign, in a formula that must be broken anyway
_CHARACTER = 5.0
_AFTER_A_PRODUCT = ("binary", "relation", "close", "comma")


def broken(latex: str, room: float, may_squeeze: bool = True) -> list[str]:
    """The formula in lines. Each after the first is to be set behind an `INDENT`.

    With `may_squeeze`, even a name or a subscript that is wider than a line is made to fit.
    """
    boxes = boxes_of(latex)
    if row_width(boxes) <= room:
        return [latex]
    boxes = list(_narrowed(boxes, room - _OPENING - _BRACKETS, DISPLAY, may_squeeze))
    lines = []
    for start, end in pairwise(_best_breaks(boxes, room)):
        is_factor = start and _is_new_factor(boxes[start - 1], boxes[start])
        line = "".join(box.latex for box in boxes[start:end]).strip().removesuffix(r"\,")
        lines.append(
            r"{}\cdot " + line
            if is_factor
            else "{}" * (start > 0 and (boxes[start].kind == "binary" or _is_script(boxes[start]))) + line
        )
    return lines


def breakable(latex: str, room: float) -> str:
    """A formula for running text, in which TeX may end a line wherever it has to."""
    boxes = boxes_of(latex, TEXT)
    if row_width(boxes, TEXT) <= room / 2:
        return latex
    boxes = list(_narrowed(boxes, room - _OPENING, TEXT, True))
    pieces, used = [boxes[0].latex], boxes[0].width
    for (before, box), cost in zip(pairwise(boxes), _costs(boxes)[1:], strict=False):
        used += gap(before, box) + box.width
        if before.kind == "comma" or (cost < _ANYWHERE and used > room / 3) or used > room - _OPENING / 2:
            pieces, used = [*pieces, r"\allowbreak "], box.width
        pieces.append(box.latex)
    return "".join(pieces)


def wrapped(side: Member, names: Names, characters: int) -> list[str]:
    """The lines of a side on a screen that is about so many characters wide."""
    return broken(formula(side, names).latex(), characters * _CHARACTER, may_squeeze=False)


def _is_script(box: Box) -> bool:
    return box.latex[0] in "_^"


def _is_new_factor(before: Box, box: Box) -> bool:
    ends_one = before.kind == "space" or (before.latex.endswith(" ") and before.kind in ("close", "ordinary"))
    return ends_one and box.kind in ("ordinary", "operator", "open")


def _costs(boxes: list[Box]) -> list[int]:
    """What it costs to end a line before each box, and after the last."""
    depths = accumulate((box.kind == "open") - (box.kind == "close") for box in boxes)
    costs = [0]
    for (before, box), depth in zip(pairwise(boxes), depths, strict=False):
        if box.kind == "binary" and before.kind not in ("open", "binary", "relation"):
            cost = 0 if box.latex[0] in "+-" else 1 if box.latex.startswith(_SLASH) else 5
        elif box.kind == "relation" and before.kind != "relation":
            cost = 35 if box.latex.startswith(r"\mid") else 2 * _ANYWHERE if depth else -10
        elif (
            before.kind == "relation" and box.kind != "relation"
        ):  # a row that opened with it would be a step
            cost = 90
        elif _is_script(box):
            cost = 150
        elif _is_new_factor(before, box):
            cost = 3 if box.kind == "operator" else 5
        else:
            cost = {"comma": 40, "operator": 45}.get(before.kind, _ANYWHERE)
            cost = 2 * _ANYWHERE if box.kind in ("comma", "close", "space") else cost
        costs.append(cost + _DEPTH_COST * depth)
    return [*costs, 0]


def _best_breaks(boxes: list[Box], room: float) -> list[int]:
    """Where the lines start and the last one ends, so that the breaks are few, shallow and even."""
    costs = _costs(boxes)
    gaps = [gap(left, right) for left, right in pairwise(boxes)]
    edges = [0.0, *accumulate(box.width + after for box, after in zip(boxes, [*gaps, 0.0], strict=True))]
    if len(boxes) > limits.EVENLY_BROKEN_BOXES:
        return _greedy_breaks(costs, edges, room - _OPENING)
    best: list[tuple[float, int]] = [(0.0, 0)]
    signs = [
        cost + 1 if box.latex.startswith(("+", "-", _SLASH)) else math.inf
        for box, cost in zip(boxes, costs, strict=False)
    ]
    for end in range(1, len(boxes) + 1):
        least, chosen, strongest_sign, edge, own = math.inf, 0, math.inf, edges[end], costs[end]
        for start in reversed(range(end)):
            spare = room - (edge - edges[start]) - (_OPENING if start else 0.0)
            if spare < 0 and start < end - 1:
                if spare < -_OPENING:
                    break
            elif (before := best[start][0]) + own < least:
                # A line should not hold the end of one summand and the start of the next.
                is_astride = strongest_sign < own or strongest_sign < costs[start]
                cost = before + (_LINE_COST * (1 + 1.5 * is_astride) + own + 4 * (spare / room) ** 2)
                least, chosen = (cost, start) if cost <= least else (least, chosen)
            if signs[start] < strongest_sign:
                strongest_sign = signs[start]
        best.append((least, chosen))
    breaks = [len(boxes)]
    while breaks[-1]:
        breaks.append(best[breaks[-1]][1])
    return breaks[::-1]


def _greedy_breaks(costs: list[int], edges: list[float], room: float) -> list[int]:
    """Each line ends at the cheapest place in its second half."""
    breaks = [0]
    while (start := breaks[-1]) < len(edges) - 1:
        last = max(start + 1, bisect_right(edges, edges[start] + room) - 1)
        ends = range(last, (start + last) // 2, -1)
        breaks.append(last if last == len(edges) - 1 else min(ends, key=costs.__getitem__))
    return breaks


def _narrowed(boxes: list[Box], room: float, style: int, may_squeeze: bool) -> Iterator[Box]:
    """The same formula in boxes that each fit, with brackets that a line may end between."""
    size = "Big" if style else "bigg"
    for box, following in zip(boxes, [*boxes[1:], None], strict=True):
        is_sum = box.latex.startswith(r"\sum_")
        if box.kind in ("open", "close") and box.latex.startswith((r"\left", r"\right")):
            yield from boxes_of(box.latex.replace(r"\left", f"\\{size}l").replace(r"\right", f"\\{size}r"))
        elif (
            box.parts
            and box.width > room
            and (fractions := _as_fractions(*box.parts, room=room, style=style))
        ):
            yield from boxes_of(fractions, style)
        elif box.parts and box.width > room:
            slashed = f"{_operand(box.parts[0])} {_SLASH} {_operand(box.parts[1])} "
            # A factor after the divisor would seem to be part of it.
            if following and (following.kind not in _AFTER_A_PRODUCT or following.latex.startswith(r"\cdot")):
                slashed = rf"\Bigl[{slashed}\Bigr] "
            yield from _narrowed(boxes_of(slashed, style), room, style, may_squeeze)
        elif may_squeeze and box.width > (min(room, _WIDEST_LIMITS) if is_sum and not style else room):
            yield from _fitted(box, room, style)
        else:
            yield box


def _factors(latex: str) -> list[str] | None:
    """None unless the formula is a plain product."""
    boxes, factors, depth = boxes_of(latex), [""], 0
    for before, box in zip([None, *boxes], boxes, strict=False):
        is_sign = box.kind == "space" or box.latex.startswith(r"\cdot")
        if not depth and not is_sign and box.kind in ("binary", "operator", "relation"):
            return None
        if not depth and before and (is_sign or _is_new_factor(before, box)):
            factors.append("")
        factors[-1] += box.latex * bool(depth or not is_sign)
        depth += (box.kind == "open") - (box.kind == "close")
    return [factor.strip() for factor in factors if factor]


def _as_fractions(*parts: str, room: float, style: int) -> str | None:
    """A quotient of two products as a product of quotients that each fit."""
    top, bottom = map(_factors, parts)
    if not (top and bottom):
        return None
    pieces = [
        rf"\frac{{{above}}}{{{below}}}" for above, below in zip(chain(top, repeat("1")), bottom, strict=False)
    ]
    pieces += top[len(bottom) :]
    return (
        r" \cdot ".join(pieces) + " " if all(math_width(piece, style) <= room for piece in pieces) else None
    )


def _operand(latex: str) -> str:
    """A fraction's part, in brackets unless it is one term."""
    boxes = boxes_of(latex)
    depths = list(accumulate((box.kind == "open") - (box.kind == "close") for box in boxes))
    is_term = len(boxes) > 2 and boxes[0].kind == "ordinary" and not boxes[0].parts and all(depths[1:-1])
    return latex if is_term or (len(boxes) == 1 and not boxes[0].parts) else rf"\Bigl[{latex}\Bigr]"


def _fitted(box: Box, room: float, style: int) -> list[Box]:
    """A box that is too wide; if need be with its last script apart, so that a line may end before it."""
    stacked = _with_stacked_scripts(box.latex, room / 2)
    tokens, starts = tokens_of(stacked), [0]
    while starts[-1] < len(tokens):
        starts.append(group_end(tokens, starts[-1]))
    cut = max((start for start in starts[1:-1] if tokens[start] in "_^"), default=0)
    if box.kind != "ordinary" or not cut or math_width(stacked, style) <= room:
        return [_squeezed(box, room, style)]
    parts = [each for part in (tokens[:cut], tokens[cut:]) for each in boxes_of("".join(part), style)]
    return [each if each.width <= room else _squeezed(each, room, style) for each in parts]


def _squeezed(box: Box, room: float, style: int) -> Box:
    """A box with its scripts in several rows; failing that in small type; failing that with its words cut."""
    limit = _WIDEST_LIMITS if box.latex.startswith(r"\sum_") and not style else math.inf
    stacked = _with_stacked_scripts(box.latex, min(room / 2, limit))
    options = [stacked]
    if box.kind == "ordinary" and not _is_script(box):
        options.append(rf"{{\scriptstyle {stacked}}}")
    options += [_with_cut_words(stacked, room / parts) for parts in (1.1, 2.2, 4, 8)]
    latex = next((option for option in options if math_width(option, style) <= room), options[-1])
    return Box(latex, box.kind, math_width(latex, style))


def _with_stacked_scripts(latex: str, room: float) -> str:
    tokens, pieces, at = tokens_of(latex), [], 0
    while at < len(tokens):
        end = group_end(tokens, at)
        piece = "".join(tokens[at:end])
        if at and tokens[at - 1] in "_^" and piece[0] == "{":
            rows, used = [""], 0.0
            items = boxes_of(piece[1:-1], SCRIPT)
            ends = [place + 1 for place, box in enumerate(items) if box.kind == "comma"]
            for first, last in pairwise([0, *ends, len(items)]):
                width = row_width(items[first:last], SCRIPT)
                rows, used = ([*rows, ""], width) if used and used + width > room else (rows, used + width)
                rows[-1] += "".join(box.latex for box in items[first:last])
            piece = f"{{{_stack(rows)}}}"
        pieces.append(piece)
        at = end
    return "".join(pieces)


@lru_cache(maxsize=1024)
def _letter_width(token: str, is_math: bool) -> float:
    return math_width(token if is_math else rf"\text{{{token}}}", SCRIPT)


def _with_cut_words(latex: str, room: float) -> str:
    tokens, pieces, at = tokens_of(latex), [], 0
    while at < len(tokens):
        end = group_end(tokens, at + 1) if tokens[at] in (r"\text", r"\mathrm") else at + 1
        rows, width, is_math = [""], 0.0, False
        for token in tokens[at + 2 : end - 1]:
            own = 0.0 if token in "{}$" else _letter_width(token, is_math)
            if rows[-1] and token not in "{}" and not is_math and width + own > room:
                rows.append("")
                width = 0.0
            rows[-1] += token
            width, is_math = width + own, is_math != (token == "$")
        words = [rf"\text{{{row}}}" for row in rows]
        pieces.append(f"{{{_stack(words)}}}" if len(rows) > 1 else "".join(tokens[at:end]))
        at = end
    return "".join(pieces)


def _stack(rows: list[str]) -> str:
    return rows[0] if len(rows) == 1 else r"\substack{" + r" \\ ".join(row.strip() for row in rows) + "}"

"""TikZ's options, resolved through styles into what matters for a graph: tips, dashes and what is seen."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache

from symcausal.base import limits
from symcausal.base.allowance import Allowance, charge, current_allowance
from symcausal.base.errors import InputError

OPTION_WORK = 2  # what applying one TikZ option costs
OPTION_CHARACTERS_PER_STEP = 12  # of options and styles, split for one step of a file's work

_HEADS = (
    "latex",
    "stealth",
    "to",
    "triangle",
    "open triangle",
    "angle",
    "straight barb",
    "classical",
    "computer",
)
_NO_HEADS = ("reversed", "circle", "diamond", "square", "rays")
_HIDDEN_WORDS = ("latent", "hidden", "unobs", "unmeasured")
_HARMLESS = set(
    """thick thin semithick very ultra line bend auto swap sloped above below left right midway near
    at rounded sharp double overlay remember transform baseline relative straight curve help on text
    font smooth inner outer circle rectangle ellipse diamond black gray grey darkgray lightgray red
    green blue cyan magenta yellow brown lime olive orange pink purple teal violet loop in out
    shorten centered use framed show""".split()
)
# With these a path draws more than its operations say.
_DRAWING = set("decorate postaction preaction join snake".split()) | {
    *("to path", "insert path", "append after command", "prefix after command", "late options", "edge node"),
    *(
        "execute at end picture",
        "execute at end scope",
        "execute at begin picture",
        "cross out",
        "strike out",
    ),
}
_MOVING = set("shift xshift yshift scale xscale yscale rotate x y cm xslant yslant".split())
_PLACING = ("above", "below", "left", "right", "on chain", "anchor", "base", "mid ")
_NODE_KEYS = (
    "name",
    "alias",
    "label",
    "node contents",
    "at",
    "fit",
    "matrix of nodes",
    "matrix of math nodes",
)
_LIBRARIES = {
    "every edge": "draw",
    "latent": "draw",
    "obs": "draw",
    "det": "draw",
    "const": "",
    "state": "draw",
    "coordinate": "shape=coordinate",
}


@dataclass(frozen=True)
class Look:
    """The options in force."""

    styles: Mapping[str, str] = field(default_factory=lambda: _LIBRARIES)
    tips: tuple[str, str] = ("", "")
    default_tip: str = "to"
    is_drawn: bool = False
    is_filled: bool = False
    is_dashed: bool = False
    colour: str = ""
    opacity: float = 1
    hidden_at: int | None = None  # the depth of a style whose name says that a node is latent
    moves: tuple[str, ...] = ()  # transformations of the coordinates
    prefix: str = ""  # of the names of nodes
    unknown: str = ""  # an option that may be a style whose definition we lack
    drawing: str = ""  # an option that draws something itself
    keys: Mapping[str, str] = field(default_factory=dict)  # those of a node

    def styled(self, name: str) -> "Look":
        """With a style such as `every node`, if there is one."""
        return self.with_options(name) if name in self.styles else self

    def set(self, options: str) -> "Look":
        """After \\tikzset, which can change the tips but not the dashes."""
        return replace(self.with_options(options), is_dashed=self.is_dashed)

    def with_options(self, options: str) -> "Look":
        look, styles = self, None
        charge(OPTION_WORK + len(options) // OPTION_CHARACTERS_PER_STEP)
        pending = [(option, 0) for option in reversed(separated(options))]
        for _ in range(limits.TIKZ_OPTIONS):
            if not pending:
                return look
            option, depth = pending.pop()
            charge(OPTION_WORK + len(option) // OPTION_CHARACTERS_PER_STEP)
            key, *values = separated(option, "=") or [""]
            key, value = " ".join(key.removeprefix("/tikz/").split()), unbraced("=".join(values))
            name, _, handler = key.partition("/.")
            if handler:
                styles = dict(look.styles) if styles is None else styles
                earlier = styles.get(name, "")
                charge((len(styles) + len(earlier)) // 500)  # both are copied whole
                bodies = {
                    "style": value,
                    "append style": f"{earlier},{value}",
                    "prefix style": f"{value},{earlier}",
                }
                styles[key if handler == "default" else name] = (
                    value if handler == "default" else bodies.get(handler, "?")
                )
                look = replace(look, styles=styles)
                continue
            if any(word in key for word in _HIDDEN_WORDS):
                look = replace(look, hidden_at=depth)
            if key == "style" or (key in look.styles and not (values and "#" not in look.styles[key])):
                argument = value or look.styles.get(f"{key}/.default", "")
                body = value if key == "style" else look.styles[key].replace("#1", argument[:200])
                charge(len(body) // OPTION_CHARACTERS_PER_STEP)
                pending += ((inner, depth + 1) for inner in reversed(separated(body)))
            else:
                look = _applied(look, key, value if values else None, depth)
        raise InputError("its styles use each other without end")

    def ends(self) -> tuple[str, str]:
        """Each end of a line as `head`, `tail`, or a tip that is neither."""
        start, end = (self._end(tip, head) for tip, head in zip(self.tips, "<>", strict=True))
        bars = ("|", "bar")
        return (
            "tail" if start in bars and end == "head" else start,
            "tail" if end in bars and start == "head" else end,
        )

    def _end(self, tip: str, head: str) -> str:
        name = (self.default_tip if not tip.strip(head) else tip).lower()
        return (
            "tail"
            if not tip
            else "head"
            if name.startswith(_HEADS) and not any(word in name for word in _NO_HEADS)
            else name
        )


def look_of(settings: tuple[str, ...]) -> Look:
    """The look after a document's \\tikzset commands."""
    return _look_of(settings, current_allowance())


@lru_cache(maxsize=64)
def _look_of(settings: tuple[str, ...], payer: Allowance) -> Look:
    """Remembered for one `payer`, so that an allowance goes equally far whatever was read before."""
    known = len(settings) & (len(settings) - 1)  # a start that the next pictures are likely to share
    look = _look_of(settings[:known], payer) if known else Look()
    for options in settings[known:]:
        look = look.set(options)
    return look


def separated(text: str, separator: str = ",") -> list[str]:
    """The parts between separators that are outside braces, brackets and quotes."""
    return [part for part in _parts(text, separator) if part or separator != ","]


def _parts(text: str, separator: str) -> Iterator[str]:
    start, depth, is_quoted = 0, 0, False
    for position, character in enumerate(text if separator in text else ""):
        depth += (character in "{[") - (character in "}]")
        is_quoted ^= character == '"'
        if character == separator and depth <= 0 and not is_quoted:
            yield text[start:position].strip()
            start = position + 1
    yield text[start:].strip()


def unbraced(text: str) -> str:
    """Without braces that enclose all of it."""
    inside = text[1:-1]
    is_enclosed = text[:1] == "{" and text[-1:] == "}"
    depth = 0
    for character in inside if is_enclosed else "":
        depth += (character == "{") - (character == "}")
        if depth < 0:
            return text
    return inside.strip() if is_enclosed else text


def _applied(look: Look, key: str, value: str | None, depth: int) -> Look:
    if key == "arrows" or (value is None and "-" in key and key[0] != '"'):
        tips = [unbraced(tip) for tip in separated(key if value is None else value, "-")]
        return replace(look, tips=(tips[0], tips[1])) if len(tips) == 2 else replace(look, unknown=key)
    if key in ("tips", "pin edge") or "pin edge" in (value or "") or key.endswith(" arrow"):
        return replace(look, drawing=key)
    if (
        key in _DRAWING
        or (key.startswith("edge label") and is_cross(value or ""))
        or (key.startswith('"') and is_cross(key.split('"')[1]))
    ):
        return replace(look, drawing=key)
    if key in _NODE_KEYS or (key == "shape" and value == "coordinate"):
        return replace(look, keys={**look.keys, key: value or ""})
    if key in _MOVING or key.startswith(_PLACING):
        return replace(look, moves=(*look.moves[-20:], f"{key}={value}"))
    match key.rpartition(" ")[2] if key.startswith(("densely", "loosely")) else key:
        case ">":
            return replace(look, default_tip=value or "")
        case "draw":
            return replace(
                look, is_drawn=value != "none", colour=value if value and value != "none" else look.colour
            )
        case "fill":
            # A style that shades the latent one is for observed nodes.
            is_shaded = look.hidden_at is not None and 0 < depth <= look.hidden_at and value != "white"
            return replace(look, is_filled=value != "none", hidden_at=None if is_shaded else look.hidden_at)
        case "dashed" | "dotted" | "dashdotted" | "dash dot" | "dot" | "dash" | "dash pattern" | "solid":
            return replace(look, is_dashed=key != "solid" and value != "")
        case "opacity" | "draw opacity" | "transparent":
            number = (value or "0").replace(".", "", 1)
            return (
                replace(look, opacity=float(value or 0)) if number.isdecimal() else replace(look, unknown=key)
            )
        case "name prefix":
            return replace(look, prefix=value or "")
        case "color":
            return replace(look, colour=value or "")
    if value is not None or key.startswith('"'):
        return look
    if (
        "!" in key
        or key in ("white", "lightgray", "black")
        or (key.isalpha() and key[0].isupper() and key[1:2].islower())
    ):
        return replace(look, colour=key)
    return look if key.partition(" ")[0] in _HARMLESS else replace(look, unknown=key)


def is_cross(label: str) -> bool:
    """Whether a label on a line strikes it out, or asks whether it is there."""
    signs = (r"\times", r"\not", r"\cancel", r"\xmark", r"\ding", r"\bigtimes", r"\parallel", "×", "?", "✗")
    words = label.replace("$", " ").replace("{", " ").replace("}", " ").split()
    return (
        any(sign in label for sign in signs)
        or label.strip() in ("X", "x")
        or words[-1:] in (["/"], ["//"], ["||"])
    )

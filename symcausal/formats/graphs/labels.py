"""The plain text that LaTeX spells, as far as names and arrows need it."""

from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt
from symcausal.expr.greek import GREEK
from symcausal.syntax.tex import Tokens, tokens_of

_LOOKS = """mathrm mathit mathbf mathsf mathtt mathbb mathcal mathscr boldsymbol bm pmb operatorname
    ensuremath vec text textrm textit textbf textsf texttt textsc textnormal emph mbox hbox fbox
    boxed underline uline txt rm bf it sf tt cal bfseries itshape tiny scriptsize footnotesize small
    normalsize large Large LARGE huge Huge displaystyle textstyle scriptstyle strut mathstrut
    centering ! ( ) [ ] /"""
_SPELLINGS = {
    **{f"\\{name}": letter for name, letter in GREEK.items()},
    **{f"\\var{name}": GREEK[name] for name in ("epsilon", "theta", "phi")},
    **{f"\\{name}": "" for name in _LOOKS.split()},
    **dict.fromkeys((r"\,", r"\;", r"\:", "\\ ", r"\quad", r"\qquad", "\\\\", "~", "&"), " "),
    **dict.fromkeys((r"\to", r"\rightarrow", r"\longrightarrow"), "->"),
    **dict.fromkeys((r"\gets", r"\leftarrow", r"\longleftarrow"), "<-"),
    **dict.fromkeys((r"\leftrightarrow", r"\longleftrightarrow"), "<->"),
    **{f"\\{wide}{name}": f"\\{name} " for name in ("hat", "tilde") for wide in ("", "wide")},
    **dict.fromkeys((r"\bar", r"\overline"), "\\bar "),
    **{
        "$": "",
        r"\{": "{",
        r"\}": "}",
        r"\_": "_",
        r"\prime": "'",
        r"\ast": "*",
        r"\star": "*",
        r"\ell": "l",
    },
}
_UNSEEN_ARGUMENT = (r"\color", r"\textcolor", r"\colorbox", r"\hspace", r"\vphantom", r"\scalebox", r"\label")


def plain_pieces(text: Excerpt) -> Tokens:
    """Each piece has its position in the text. Only the braces of a script are kept."""
    pieces = Tokens()
    kept: list[bool] = []  # for each open brace
    hidden_depth, position, previous = None, 0, ""
    tokens = [token for token, _ in tokens_of(text)]
    is_quoted = False
    for token in tokens:
        is_quoted ^= token == '"'
        if is_quoted:
            piece = token
        elif token == "{":
            if previous in _UNSEEN_ARGUMENT and hidden_depth is None:
                hidden_depth = len(kept)
            kept.append(previous in ("_", "^"))
            piece = "{" * kept[-1]
        elif token == "}":
            piece = "}" * (kept.pop() if kept else True)
        elif (
            token[0] == "\\"
            and token not in _SPELLINGS
            and token not in _UNSEEN_ARGUMENT
            and hidden_depth is None
        ):
            raise InputError(f"unknown LaTeX command {token}", text.place(position, position + len(token)))
        else:
            piece = "" if token in _UNSEEN_ARGUMENT else _SPELLINGS.get(token, token)
        if hidden_depth is None:
            pieces.append((piece, position))
        elif hidden_depth == len(kept):
            hidden_depth = None
        position += len(token)
        previous = previous if token.isspace() else token
    return pieces


def label_name(label: Excerpt) -> str | None:
    """The variable that a label names: `$X_{1}$` is X1, `$X_{t-1}$` is X_{t-1}. None if it is no name."""
    words, *rest = label.text.split("$")
    # In "Smoking ($X$)" and "$X$: smoking" the letter is the name.
    if len(rest) == 2 and rest[0][:1] not in "_^" and (words[-1:] in (" ", "(") or rest[1][:1] in (" ", ":")):
        label = label.part(len(words) + 1, len(words) + 1 + len(rest[0]))
    try:
        name = " ".join(label.rewritten(plain_pieces(label)).typed().text.split())
    except InputError:
        return None
    for spaced, tight in (
        (" _", "_"),
        ("_ ", "_"),
        (" ^", "^"),
        ("^ ", "^"),
        ("^{'}", "'"),
        ("^{*}", "*"),
        ("^*", "*"),
    ):
        name = name.replace(spaced, tight)
    letter, _, meaning = (part.strip() for part in name.partition("="))
    if len(meaning) > 3 and letter.replace("_", "").isalnum():  # as in "Z = Gender", but not "Z = 1"
        name = letter
    if "|" in name or "," in name.partition("{")[0]:  # several variables in one node
        return None
    base, _, script = name.partition("_")
    if script.startswith("{"):
        script = script.replace(" ", "")
        script = script[1:-1] if script[1:-1].isalnum() else script
    name = base + "_" * bool(script and not script.isdecimal()) + script
    return name if (name[:1].isalnum() or name[:1] == "\\") and "=" not in name else None

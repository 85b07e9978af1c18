"""What each character and LaTeX command is to the lexer: one entry for each."""

from symcausal.expr.greek import GREEK


def _spelled(spellings: str) -> list[str]:
    """Commands are listed without their backslash."""
    return [f"\\{word}" if word.isascii() and word.isalpha() else word for word in spellings.split()]


def _set(spellings: str) -> frozenset[str]:
    return frozenset(_spelled(spellings))


def _table(rows: dict[str, str]) -> dict[str, str]:
    return {spelling: meaning for meaning, spellings in rows.items() for spelling in _spelled(spellings)}


_SUITS = ("club", "diamond", "heart", "spade")
# Each type of lexeme, then each of its plain texts, then the spellings of that.
_SIGNS = {
    "OPEN": {"(": "( lparen （", "[": "[ lbrack", "{": r"\{ lbrace", "⟨": "⟨ langle 〈"},
    "CLOSE": {")": ") rparen ）", "]": "] rbrack", "}": r"\} rbrace", "⟩": "⟩ rangle 〉"},
    "BAR": {"|": "| ∣ │ ǀ ｜ mid vert lvert rvert given textbar", "‖": r"\| ‖ Vert lVert rVert parallel"},
    "COMMA": {",": ", ，"},
    "COLON": {":": ": colon vcentcolon ：", ";": "; ；"},
    "OR": {"or": "∪ ∨ cup vee lor"},
    "AND": {"and": r"∩ ∧ cap wedge land \&"},
    "NOT": {"~": "¬ neg lnot"},
    "PERP": {
        "_||_": "_||_ _|_ ⊥ ⫫ ⟂ perp bot indep independent Perp upmodels",
        "not _||_": "nperp nindep notindep",
    },
    "SIGN": {"+": "+", "-": "- − – — ‐ ‑"},
    "TIMES": {"*": "* × · ⋅ ∙ ∗ ⋆ cdot times ast star bullet ⊗ otimes", "/": "/ ∕ ⁄ slash", "÷": "÷ div"},
    "MARK": {"'": "' ′ ’ ‘ ʹ ʼ prime", "''": "″", "'''": "‴"},
    "POSTFIX": {"%": r"% \%", "!": "!"},
    "RELATION": {
        "=": "= ＝",
        "!=": "≠ neq ne",
        "≈": "≈ ≃ ≅ ≒ approx simeq cong approxeq fallingdotseq thickapprox",
        ":=": "≡ ≔ ≜ equiv coloneqq coloneq eqqcolon triangleq doteq defeq eqdef",
        "<": "< lt",
        ">": "> gt",
        "<=": "≤ ⩽ le leq leqslant leqq",
        ">=": "≥ ⩾ ge geq geqslant geqq",
        "propto": "∝ propto varpropto",
        "in": "∈ in",
        "not in": "∉ notin",
        "subset": "⊂ ⊆ ⊊ subset subseteq subsetneq",
        "sim": "∼ sim",
        "ll": "ll",
        "gg": "gg",
        "->": "→ ⟶ ➔ to rightarrow longrightarrow",
        "<-": "← ⟵ gets leftarrow longleftarrow",
        "<->": "↔ ⟷ leftrightarrow longleftrightarrow",
    },
    "IMPLIES": {
        "=>": "⇒ ⟹ ⇔ ⟺ ∴ Rightarrow Longrightarrow implies Leftrightarrow Longleftrightarrow iff Leftarrow"
        " Longleftarrow impliedby therefore xrightarrow leadsto mapsto"
    },
    "REMARK": {"because": "∵ because", "for all": "∀ forall", "exists": "∃ exists"},
    "STOP": {".": ". 。"},
    "SYMBOL": {
        "Σ": "∑ Σ sum Sigma",
        "∏": "∏ prod",
        "∫": "∫ int",
        "…": "… ⋯ dots ldots cdots dotsc dotsb dotsm dotso hdots",
        "∞": "∞ infty",
        "∅": "∅ emptyset varnothing",
        "∖": "∖ setminus backslash smallsetminus",
        "⊕": "⊕ △ oplus triangle bigtriangleup",
        "⋂": "⋂ ⋀ bigcap bigwedge",
        "⋃": "⋃ ⋁ bigcup bigvee",
    },
    "CALCULUS": {"∂": "∂ ∇ partial nabla lim"},
    "NAME": {
        **{letter: name for name, letter in GREEK.items() if name != "Sigma"},
        **{
            GREEK[name]: f"{name} var{name} {glyph}"
            for name, glyph in (("epsilon", "ϵ"), ("theta", "ϑ"), ("phi", "ϕ"), ("rho", "ϱ"))
        },
        "P": "P Pr Prob",
        "E": "E",
        "do": "do doop Do",
        "d": "dd",
        "l": "ell ℓ",
        "card": r"\# sharp",
        "c": "complement",
        "†": "† dagger dag",
        "T": "top intercal",
        **{f"{suit}s": f"{suit}suit {sign}" for suit, sign in zip(_SUITS, "♣♦♥♠", strict=True)},
        "log": "log",
        "ln": "ln",
        **{
            name: name
            for name in "exp max min sup inf sin cos tan tanh det arg argmax argmin sqrt Var Cov".split()
        },
    },
}
SIGNS = {spelling: (kind, text) for kind, texts in _SIGNS.items() for spelling, text in _table(texts).items()}
# Signs that are typed as several characters.
LIGATURES = {
    "_||_": SIGNS["⊥"],
    "_|_": SIGNS["⊥"],
    "**": ("SUP", "^"),
    "...": SIGNS["…"],
    "..": ("COLON", ":"),
    "=>": SIGNS["⇒"],
    **{text: ("RELATION", text) for text in ("<->", "->", "<-", "<=", ">=", "!=", ":=")},
    **{text: ("RELATION", sign) for text, sign in {"==": "=", "=/=": "!=", "~=": "≈", "=:": ":="}.items()},
}
# Words that are signs where they stand alone.
WORDS = {"and": ("AND", "and"), "or": ("OR", "or"), "not": ("NOT", "~"), "propto": ("RELATION", "propto")}
OPERATORS = {"sum": "Σ", "prod": "∏", "int": "∫"}  # before a subscript
NEGATED = {"=": "!=", "_||_": "not _||_", "in": "not in"}

# An upright or italic letter is the same letter. The other fonts can tell two names apart.
FONTS = _table(
    {
        "upright": "mathrm mathtt operatorname operatornamewithlimits",
        "": "mathit mathnormal",
        "bold": "mathbf boldsymbol bm bold pmb vec boldmath overrightarrow symbf",
        "script": "mathcal mathscr mathfrak",
        "sans": "mathsf",
        "double": "mathbb mathbbm mathds Bbb",
    }
)
FONT_SWITCHES = _table({"upright": "rm tt", "": "it", "bold": "bf", "script": "cal", "sans": "sf"})
ACCENTS = _table(
    {
        "hat": "hat widehat check",
        "bar": "bar overline widebar",
        "tilde": "tilde widetilde",
        "underline": "underline uline ul",
        "dot": "dot",
        "ddot": "ddot",
    }
)
FRACTIONS = _table({"/": "frac dfrac tfrac cfrac nicefrac sfrac", "binom": "binom dbinom tbinom"})
INFIX_FRACTIONS = _table({"/": "over", "binom": "choose"})
TEXTS = _set("text textrm textit textbf textsf texttt textup textsc textsl textnormal emph mbox hbox")
TEXT_COMMANDS = {
    "\\": "textbackslash",
    "^": "textasciicircum",
    "~": "textasciitilde",
    "<": "textless",
    ">": "textgreater",
    "|": "textbar",
}
TEXT_CHARACTERS = _table(
    {
        **TEXT_COMMANDS,
        **{letter: name for name, letter in GREEK.items()},
    }
)

SPACES = _set(r"\, \; \: \> enspace thinspace medspace thickspace space") | {"\\ ", "\\\n", "\xa0"}
GAPS = _set("quad qquad hfill")
ROW_ENDS = _set(r"\\ newline cr")
SIZES = _set(
    "left right middle big Big bigg Bigg bigl Bigl biggl Biggl bigr Bigr biggr Biggr bigm Bigm biggm Biggm"
    " mleft mright delimsize"
)
SIZED_BRACKETS = _set("qty quantity")  # of the physics package. Before braces, they may be siunitx's.
SILENT = _set(
    r"$ \! \[ \] \( \) \/ \- nonumber notag displaystyle textstyle scriptstyle limits nolimits"
    r" tiny scriptsize"
    " footnotesize small normalsize large Large LARGE huge Huge allowbreak displaybreak protect relax xspace"
    " nonscript qedhere qed square blacksquare Box checkmark hline strut mathstrut negthinspace centering"
    " mathop mathrel mathbin mathord mathopen mathclose mathinner mathpunct ensuremath boxed fbox lefteqn"
    " mathclap mathllap mathrlap smash shoveleft shoveright MoveEqLeft Aboxed alert structure pause hfil"
    " \ufeff \u200b \u2060 \u2061 \u2062 \ufe0f ∎ □ ■ ✓ ✔ £ € ¥ \\$ pounds euro num raggedleft raggedright"
)
# The first argument only decorates what follows.
DECORATIONS = _set(
    "label color textcolor colorbox vspace phantom vphantom hphantom cancelto require class cssId style bbox"
    " mspace htmlClass eqnmarkbox tikzmarknode footnote noalign hspace intertext shortintertext parbox"
)
BRACES = _set("underbrace overbrace underbracket overbracket")
STACKED = _set("overset stackrel underset")
STRIKES = _set("cancel bcancel xcancel")
KERNS = _set("mkern kern mskip hskip")
ROW_ENVIRONMENTS = frozenset(
    "equation align aligned alignat alignedat flalign eqnarray gather gathered multline multlined split"
    " displaymath math array dmath IEEEeqnarray subequations".split()
)
WITH_COLUMNS = ("array", "alignat", "alignedat", "IEEEeqnarray")

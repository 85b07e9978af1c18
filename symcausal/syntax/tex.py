"""TeX's tokens: a command, a macro's parameter, a run of spaces, or one character."""

import re

from symcausal.base.source import Excerpt

Token = tuple[str, int]  # its text, and its offset in the source
Tokens = list[Token]

TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|#[1-9]|\s+|.", re.S)


def tokens_of(text: Excerpt, token: re.Pattern[str] = TOKEN) -> Tokens:
    texts = token.findall(text.text)
    return list(zip(texts, text.origins(texts), strict=False))

"""SQL text as the tokens that DuckDB's own lexer finds in it. DuckDB shows a parse tree only for a SELECT."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import duckdb

_COMMENT, _STRING = duckdb.token_type.comment, duckdb.token_type.string_const
_WORDS = (duckdb.token_type.keyword, duckdb.token_type.identifier)

Name = tuple[str, ...]
"""The parts of a qualified name, in lower case."""


class Token(NamedTuple):
    start: int  # In bytes.
    word: str  # A keyword, bare name, number or operator, in lower case. Empty for whatever is quoted.
    text: str  # What a name or a string says, without its quotes. Empty for the rest.
    is_string: bool = False


Tokens = Sequence[Token]


def tokenize(sql: str) -> list[Token]:
    """Without the comments."""
    raw, tokens = sql.encode(), []
    for (start, kind), (end, _) in pairwise([*duckdb.tokenize(sql), (len(raw), None)]):
        text = raw[start:end].decode().rstrip()
        if kind == _STRING:
            tokens.append(Token(start, "", _unquoted(text), True))
        elif text.startswith('"'):
            tokens.append(Token(start, "", text[1:-1].replace('""', '"')))
        elif kind != _COMMENT:
            tokens.append(Token(start, text.lower(), text if kind in _WORDS else ""))
    return tokens


def _unquoted(string: str) -> str:
    if string.startswith("$"):
        tag = string.find("$", 1) + 1
        return string[tag:-tag]
    return string.partition("'")[2][:-1].replace("''", "'")


def word_at(tokens: Tokens, at: int) -> str:
    return tokens[at].word if 0 <= at < len(tokens) else ""


def calls(tokens: Tokens) -> Iterator[tuple[int, str]]:
    """The position and the lower-case name of everything that is written as a call."""
    return (
        (at, token.text.lower())
        for at, (token, after) in enumerate(pairwise(tokens))
        if token.text and after.word == "("
    )


class TokenScanner:
    """Steps through tokens, to parse as much of a statement as is needed."""

    def __init__(self, tokens: Tokens, at: int = 0) -> None:
        self.tokens, self.at = tokens, at

    @property
    def word(self) -> str:
        return word_at(self.tokens, self.at)

    def take(self, *phrases: str) -> str:
        """Pass over the first of the phrases that comes next, and return it; or "" if none does."""
        for phrase in phrases:
            words = phrase.split()
            if [token.word for token in self.tokens[self.at : self.at + len(words)]] == words:
                self.at += len(words)
                return phrase
        return ""

    def take_name(self) -> Name:
        return tuple(part.lower() for part in self.take_dotted())

    def take_dotted(self) -> list[str]:
        """The parts of a name, as they are written."""
        parts = []
        while self.at < len(self.tokens) and self.tokens[self.at].text:
            parts.append(self.tokens[self.at].text)
            self.at += 1
            if not self.take("."):
                break
        return parts

    def take_until(self, *words: str) -> Tokens:
        """Stop at the first of the words that is in no inner bracket, or at the end of the enclosing bracket."""
        start, depth = self.at, 0
        while self.at < len(self.tokens) and not (depth == 0 and self.word in (*words, ")", "]", "}")):
            depth += (self.word in ("(", "[", "{")) - (self.word in (")", "]", "}"))
            self.at += 1
        return self.tokens[start : self.at]

    def take_brackets(self) -> Tokens:
        """What lies between the round brackets that come next, if any do."""
        if not self.take("("):
            return []
        inside = self.take_until()
        self.take(")")
        return inside

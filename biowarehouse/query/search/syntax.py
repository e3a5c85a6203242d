"""Parse a query, as PubMed does: operators apply from left to right, and terms side by side are joined by AND.

A query without any syntax is plain words, of which any may match. Stray brackets, quotation marks and operators are
ignored, so that every sentence is a query.
"""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

from biowarehouse.errors import SettingError
from biowarehouse.query.search.tags import TEXT_TAGS, is_pubmed_tag, tag_named
from biowarehouse.text.stop_words import STOP_WORDS
from biowarehouse.text.terms import terms_of

MAX_CHARACTERS, MAX_NESTING = 20_000, 50

_OPERATORS = ("AND", "OR", "NOT")
_OPERATOR = r"(?:AND|OR|NOT)\b"
_RUN = r"""[^\s()"“”„\[\]]+"""
# Brackets that touch a word are part of it, as in NAD(P)H and (p)ppGpp, but not in (a)AND(b).
_WORD = (
    rf"(?:\({_RUN}\)(?!{_OPERATOR})(?=\w))?{_RUN}"
    rf"(?:(?<!\bAND)(?<!\bOR)(?<!\bNOT)\({_RUN}\)(?:(?!{_OPERATOR}){_RUN})?)*"
)
_TOKEN = re.compile(
    rf"""(?P<phrase>["“„][^"“”„]*["”“])
    | (?P<tag>\[\s*(?:1au|[A-Za-z][A-Za-z ,:/-]*[A-Za-z])(?:\s*:?\s*~\s*\d+)?\s*\](?:(?![^\W_])|(?={_OPERATOR})))
    | (?P<word>{_WORD})
    | (?P<bracket>[()])""",
    re.VERBOSE,
)
# Such as "odds ratio (OR)", "OR = 2.3" and "OR (95% CI)", but not "pH 2.5 OR 3.5".
_ACRONYM = re.compile(
    rf"""(?<=[(\[]){_OPERATOR}(?=[)\]])
    | (?<![\d\]"][ ])\bOR(?=\s+(?:[=:<>≈]|\d+[.·]\d+[,;)]|(?:\d+[.·]\d+\s+|and\s+)?[(\[]?95\s?%))""",
    re.VERBOSE,
)
_INNER_WILDCARD = re.compile(r"^\*[a-z]{3}|[a-z]\*[a-z]")
# PubMed's query builder writes a range as "2015"[dp] : "2020"[dp].
_RANGE_OF_TAGS = re.compile(r'"?([\d/-]+)"?\s*\[[^]]+\]\s*:\s*"?([\d/-]+)"?\s*(?=\[)')
_SPACED_RANGE = re.compile(r"(?<=\d)\s*:\s*(?=[\d/-]+\s*\[)")
_PREFIX = re.compile(r"[^\W_]\*+\W*$")
_NAME_AND_NUMBER = re.compile(r"([a-z]{2,})([0-9]+)")


class Term(NamedTuple):
    text: str
    match: Literal["stem", "exact", "prefix", "family"]  # A family is the terms whose stems begin with the text.


@dataclass(frozen=True)
class Words:
    """A word, a compound or a phrase. Each spelling is a sequence of adjacent terms, as in "IL-6" and "IL6"."""

    spellings: tuple[tuple[Term, ...], ...]
    tag: str = "tw"  # One of TEXT_TAGS.


@dataclass(frozen=True)
class Field:
    """A condition on an article's record, such as its author. Unless `is_quoted`, leading words may be plain ones."""

    tag: str
    words: tuple[str, ...]
    is_quoted: bool


@dataclass(frozen=True)
class Chain:
    """Operators with their operands, applied in order to the set of everything. So the first is AND or NOT."""

    steps: tuple[tuple[str, "Node"], ...]


Node = Words | Field | Chain


@dataclass(frozen=True)
class Query:
    condition: Node
    optional: tuple[Words, ...] = ()  # These raise the score, but need not match.


class _Token(NamedTuple):
    kind: str  # A group of _TOKEN, or "operator".
    text: str


def parse(text: str, *, needs_all_words: bool = False) -> Query:
    if len(text) > MAX_CHARACTERS:
        raise SettingError(f"A query can have {MAX_CHARACTERS:,} characters, and this has {len(text):,}. Divide it.")
    tokens = _without_stray_operators(_with_small_operators(_without_stray_brackets(_tokenise(text))))
    _refuse_unsupported(tokens)
    words = [token.text for token in tokens if token.kind == "word" and not _PREFIX.search(token.text)]
    if _is_boolean(tokens) or needs_all_words:
        return _checked(Query(_chain(tokens[::-1])), text)
    required = [
        _words(token.text, is_phrase=token.kind == "phrase")
        for token in tokens
        if token.kind == "phrase" or _PREFIX.search(token.text)
    ]
    plain = plain_words(words, may_be_stop_words=not required)
    if not required:
        return _checked(Query(any_of([*plain, *(_parts_of(plain) if len(plain) > 1 else ())])), text)
    return Query(all_of(required), tuple(plain)) if _is_sentence(tokens) else Query(all_of([*required, *plain]))


def all_of(operands: "list[Node] | list[Words]") -> Chain:
    return Chain(tuple(("AND", operand) for operand in operands))


def any_of(operands: list[Words]) -> Chain:
    return Chain(tuple(("OR" if number else "AND", operand) for number, operand in enumerate(operands)))


def plain_words(words: list[str], *, may_be_stop_words: bool = False) -> list[Words]:
    """Without stop words, unless there are no others and they `may_be_stop_words`."""
    # A sentence may begin with "A", but "vitamin A" and "NO" are no stop words.
    kept = [word for at, word in enumerate(words) if not (_is_stop_word(word) or (word, at) == ("A", 0))]
    return [_words(word) for word in kept or words * may_be_stop_words]


def _is_stop_word(word: str) -> bool:
    return not word.isupper() and STOP_WORDS.issuperset(terms_of(word))


def _is_boolean(tokens: list[_Token]) -> bool:
    return any(token.kind in ("operator", "tag") for token in tokens)


def _is_sentence(tokens: list[_Token]) -> bool:
    return not _is_boolean(tokens) and any(
        kind == "word" and text.islower() and _is_stop_word(text) and not _PREFIX.search(text) for kind, text in tokens
    )


def _refuse_unsupported(tokens: list[_Token]) -> None:
    """PubMed's syntax that would otherwise be read as words. In a sentence, it is words."""
    if _is_sentence(tokens):
        return
    for word in (word for token in tokens for word in token.text.split()):
        if _INNER_WILDCARD.search(word):
            raise SettingError(f"A * can only end a word, unlike that in {word!r}. Join the spellings with OR.")
        if re.fullmatch(r"#\d+", word) and _is_boolean(tokens):
            raise SettingError(f"There is no search history. Replace {word} by that search, in brackets.")


def _checked(query: Query, text: str) -> Query:
    if query.condition == Chain(()):
        raise SettingError(f"There is no word to search for in {text!r}. Give some keywords.")
    return query


def _words(text: str, tag: str = "tw", *, is_phrase: bool = False) -> Words:
    """The words of a phrase match as they are written, and others by their stems."""
    terms: list[Term] = []
    for word in text.split():
        terms += [Term(term, "exact" if is_phrase else "stem") for term in terms_of(word)]
        if _PREFIX.search(word) and terms:
            terms[-1] = Term(terms[-1].text, "prefix")
    spellings = [tuple(terms)]
    if len(text.split()) == 1:
        joined = "".join(term.text for term in terms)
        if len(terms) > 1 and not joined[0].isdigit():
            spellings.append((Term(joined, terms[-1].match),))
        elif len(terms) == 1 and (parts := _NAME_AND_NUMBER.fullmatch(joined)):
            spellings.append((Term(parts[1], "exact"), Term(parts[2], terms[0].match)))
    return Words(tuple(spellings), tag)


def _parts_of(compounds: list[Words]) -> list[Words]:
    """The parts that are words by themselves: those of "cancer-associated", but not of "IL-6"."""
    parts = (term for compound in compounds if len(compound.spellings[0]) > 1 for term in compound.spellings[0])
    return [Words(((term,),)) for term in parts if len(term.text) > 2 and term.text not in STOP_WORDS]


def _tokenise(text: str) -> list[_Token]:
    text = _SPACED_RANGE.sub(":", _RANGE_OF_TAGS.sub(r"\1:\2", text))
    text = _ACRONYM.sub("", text)
    is_prose = _is_prose(text)
    tokens: list[_Token] = []
    for match in _TOKEN.finditer(text):
        kind, content = str(match.lastgroup), match[0] if match.lastgroup in ("word", "bracket") else match[0][1:-1]
        if kind == "tag" and (
            is_pubmed_tag(content)
            or (not is_prose and _is_meant_as_tag(content, text[: match.start()], text[match.end() :]))
        ):
            if not tokens or tokens[-1].kind not in ("word", "phrase"):
                raise SettingError(f"The tag {match[0]} must follow a word or a phrase, as in biofilm[ti].")
            tokens.append(_Token("tag", tag_named(content)))
        elif kind == "tag":
            tokens += [_Token("word", word) for word in content.split() if terms_of(word)]
        elif kind == "bracket" or terms_of(content):
            tokens.append(_Token("operator" if kind == "word" and content in _OPERATORS else kind, content))
    return tokens


def _is_prose(text: str) -> bool:
    """Whether it is so plainly a sentence that square brackets hold no misspelt tag."""
    words = text.split()
    n_stop_words = sum(word in STOP_WORDS for word in words)
    return {*words}.isdisjoint(_OPERATORS) and n_stop_words >= (1 if text.rstrip().endswith((".", "?")) else 4)


def _is_meant_as_tag(content: str, before: str, after: str) -> bool:
    """Square brackets in a sentence stand apart from the word before them, and hold an acronym or have words after."""
    if not before.strip() or (" " in content and any(map(_is_stop_word, content.split()))):
        return False  # PubMed puts a translated title in square brackets.
    ends_operand = re.match(rf"\s*{_OPERATOR}" if content.isupper() else rf"\s*($|\)|{_OPERATOR})", after)
    return bool(before[-1].strip(" \t\n(") or ends_operand)


def _with_small_operators(tokens: list[_Token]) -> list[_Token]:
    """Beside other syntax, "and", "or" and "not" are operators, unless in a value such as Wounds and Injuries[mh]."""

    def is_operator(at: int) -> bool:
        if tokens[at].kind != "word" or tokens[at].text.upper() not in _OPERATORS:
            return False
        is_tagged = next((kind for kind, _ in tokens[at:] if kind != "word"), None) == "tag"
        follows_word = at > 0 and tokens[at - 1].kind == "word" and not _PREFIX.search(tokens[at - 1].text)
        return not is_tagged or (at > 0 and not follows_word and tokens[at + 1].kind != "tag")

    small = set(filter(is_operator, range(len(tokens))))
    others = _without_stray_operators([token for at, token in enumerate(tokens) if at not in small])
    has_syntax = _is_boolean(others) or any(kind == "phrase" or _PREFIX.search(text) for kind, text in others)
    if not has_syntax or _is_sentence(others):
        return tokens
    return [_Token("operator", token.text.upper()) if at in small else token for at, token in enumerate(tokens)]


def _without_stray_brackets(tokens: list[_Token]) -> list[_Token]:
    """Also without those that hold nothing but operators."""
    opened, paired = [], set()
    for at, token in enumerate(tokens):
        if token == ("bracket", "("):
            opened.append(at)
        elif token == ("bracket", ")") and opened:
            start = opened.pop()
            if len(opened) >= MAX_NESTING:
                raise SettingError(f"Brackets can be nested {MAX_NESTING} deep. Simplify the query.")
            if any(inner.kind in ("word", "phrase") for inner in tokens[start:at]):
                paired |= {start, at}
    return [token for at, token in enumerate(tokens) if token.kind != "bracket" or at in paired]


def _without_stray_operators(tokens: list[_Token]) -> list[_Token]:
    """An operator needs an operand after it and, unless it is NOT, one before it. "AND NOT" is NOT."""
    kept: list[_Token] = []
    opening, closing = _Token("bracket", "("), _Token("bracket", ")")
    for token, following in pairwise([*tokens, closing]):
        if token == closing:
            while kept[-1].kind == "operator":
                kept.pop()
        if token.kind == "operator" and token.text != "NOT" and (not kept or kept[-1] == opening):
            continue
        if token.kind != "operator" or following.kind != "operator" or (token.text, following.text) == ("OR", "NOT"):
            kept.append(token)
    while kept and kept[-1].kind == "operator":
        kept.pop()
    return kept


def _chain(stack: list[_Token]) -> Chain:
    """Take tokens from the end of the stack, up to a closing bracket."""
    steps: list[tuple[str, Node]] = []
    while stack and stack[-1] != ("bracket", ")"):
        operator = stack.pop().text if stack[-1].kind == "operator" else "AND"
        is_negated = stack[-1].kind == "operator" and stack.pop()  # As in "a OR NOT b".
        operand = _operand(stack)
        steps.append((operator, Chain((("NOT", operand),)) if is_negated else operand))
    return Chain(tuple(steps))


def _operand(stack: list[_Token]) -> Node:
    """The terms side by side before the next operator. A tag applies to the phrase or the words just before it."""
    operands: list[Node] = []
    words: list[str] = []
    while stack and stack[-1].kind != "operator" and stack[-1] != ("bracket", ")"):
        token = stack.pop()
        if token.kind == "word":
            words.append(token.text)
            continue
        if token.kind == "tag":
            operands.append(_tagged(words, token.text, is_quoted=False))
        elif token.kind == "bracket":
            operands += [*plain_words(words), _chain(stack)]
            stack.pop()
        else:
            tag = stack.pop().text if stack and stack[-1].kind == "tag" else "tw"
            operands += [*plain_words(words), _tagged([token.text], tag, is_quoted=True)]
        words = []
    return all_of([*operands, *plain_words(words, may_be_stop_words=not operands)])


def _tagged(words: list[str], tag: str, *, is_quoted: bool) -> Node:
    if tag in TEXT_TAGS:
        return _words(" ".join(words), tag, is_phrase=is_quoted)
    return Field(tag, tuple(words), is_quoted)

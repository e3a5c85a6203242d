"""Find the calls of `train`, `predict` and `evaluate` in a statement's own text."""

from biowarehouse.query.effects import only_defines
from biowarehouse.query.scope import Scope
from biowarehouse.query.statements import Statement
from biowarehouse.query.tokens import TokenScanner, calls, word_at
from biowarehouse.runs import TASKS

_BEFORE_A_TABLE = (".", ")", "table", "into", "as", "with", "recursive", "exists", "copy", "references", "on", "from")


def job_calls(statement: Statement, scope: Scope) -> list[int]:
    """The byte offset of each call. If the user has defined a macro of that name, calling it starts no job."""
    tokens, offsets = statement.tokens, []
    for at, name in calls(tokens):
        if tokens[at].word in TASKS and word_at(tokens, at - 1) not in _BEFORE_A_TABLE:
            scanner = TokenScanner(tokens, at + 1)
            scanner.take_brackets()
            is_cte_name = scanner.take("as (", "as materialized (", "as not materialized (")
            macro = scope.find("macro", (name,))
            is_users = macro and any(text.home == macro.home for text in scope.macros.get(name, []))
            if not (is_cte_name or is_users):
                offsets.append(tokens[at].start)
    stores_its_text = word_at(tokens, 0) in ("create", "prepare") and only_defines(tokens)
    return [] if stores_its_text else offsets

"""The connection that runs the user's SQL. Our own queries never use it, so nothing set here can affect them.

A query reads the current catalog. A write is one commit, and so is a transaction that begins and ends within one
call. A transaction that spans several calls works on a private copy of the catalog.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import duckdb
from duckdb import StatementType

from biowarehouse.errors import SettingError
from biowarehouse.query import statements
from biowarehouse.query.attachment import Attachment
from biowarehouse.query.effects import Effect, effect_of
from biowarehouse.query.job_calls import job_calls
from biowarehouse.query.pandas_advice import with_pandas_advice
from biowarehouse.query.references import strings_in
from biowarehouse.query.scope import WAREHOUSE, Scope
from biowarehouse.query.search.function import SEARCH_MACROS, supply_search
from biowarehouse.query.statements import Parameters, Relation, Statement
from biowarehouse.query.stemmer import supply_stemmer
from biowarehouse.query.tokens import TokenScanner, calls
from biowarehouse.query.transaction import Transaction, write_in_one_commit
from biowarehouse.runs.context import Context, SqlFunction
from biowarehouse.store.connection import value

if TYPE_CHECKING:
    import pyarrow as pa

# These statements cannot change what any name refers to, so the cached `Scope` stays valid.
_LEAVE_NAMES_UNCHANGED = (
    StatementType.SELECT,
    StatementType.INSERT,
    StatementType.UPDATE,
    StatementType.DELETE,
    StatementType.MERGE_INTO,
    StatementType.COPY,
    StatementType.EXECUTE,
)
# A statement with no other word before a bracket is spared the list of macros, which is slow to read.
_NEVER_MACROS = re.compile("count|sum|avg|min|max|in|using|from|join|as|and|or|where|values")


class Session:
    def __init__(self, context: Context) -> None:
        self._context, self._attachment, self._reporter = context, Attachment(context.folder), context.reporter
        self._db = self._attachment.user
        self._transaction: Transaction | None = None
        self._cached_scope: tuple[int, Scope] | None = None
        self._swaps_seen = 0
        self._has_extensions = False
        self._has_search = False
        self._has_rolled_back = False

    def sql(self, query: str, parameters: Parameters) -> Relation | None:
        """Run each statement in turn. Returns the rows of the last one that has any."""
        script, result = statements.parse(self._db, query, parameters), None
        while script:
            self.refresh()
            self._supply_search(script[0])
            has_rolled_back, self._has_rolled_back = self._has_rolled_back, False
            length = self._transaction_length(script)
            now, script = script[: length or 1], script[length or 1 :]
            if length:
                rows = self._run_transaction(now)
            elif has_rolled_back and now[0].control == "rollback":
                rows = None
            else:
                rows = self._run(now[0], is_last=not script)
            result = result if rows is None else with_pandas_advice(rows)
        return result

    def refresh(self) -> None:
        """Move to the latest commit, unless a transaction is open. Lazy relations then read that too."""
        if not self._transaction:
            self._attachment.refresh()
            if self._swaps_seen != self._attachment.swaps:
                self._attachment.share_root()
                supply_stemmer(self._attachment.db, self._db)
                self._swaps_seen = self._attachment.swaps

    def register(self, name: str, frame: object) -> None:
        self.refresh()
        self._cached_scope = None
        self._db.register(name, frame)

    def define(self, function: SqlFunction, replaced: SqlFunction | None) -> None:
        """If the function cannot be defined, the one that it would have replaced stays."""
        if self._transaction:  # A rollback would remove it here, but not from jobs.
            raise SettingError(f"Cannot create the function {function.name} within a transaction. COMMIT first.")
        self.refresh()
        if self._scope().find("macro", (function.name.lower(),)):
            raise SettingError(f"A macro named {function.name!r} exists, and would hide the function. Rename one.")
        self._cached_scope = None
        if replaced:
            self._db.remove_function(replaced.name)
        try:
            function.define(self._db)
        except BaseException:
            if replaced:
                replaced.define(self._db)
            raise

    def relation(self, table: "pa.Table") -> Relation:
        """Rows that we have computed, as a relation that the user can go on querying."""
        self.refresh()
        return with_pandas_advice(self._db.from_arrow(table))

    def require_stored(self, query: str) -> None:
        """Refuse a query that means one thing here and another to everyone else, who lacks this session's state."""
        self.refresh()
        scope, tokens = self._scope(), Statement(query).tokens
        for at in (at for at, token in enumerate(tokens) if token.text and not token.is_string):
            if at and tokens[at - 1].word in (".", "as", "select", "where", "by"):
                continue
            scanner = TokenScanner(tokens, at)
            name = scanner.take_name()
            target = scope.find("macro" if scanner.word == "(" else "table", name)
            if (
                target
                and target.home
                and (target.home[0] != WAREHOUSE or (len(name) == 1 and target.home[1] != "main"))
            ):
                raise SettingError(
                    f"Here {name[-1]!r} means {'.'.join((*target.home, name[-1]))}, but a subset must mean the same "
                    "to every connection. Store it in the warehouse, with CREATE TABLE ... AS for example, "
                    "and name its schema unless that is main."
                )

    def release(self) -> None:
        """Let go of the catalog until the next query, so that outside clients may write and retired files can go."""
        if not self._transaction:
            self._attachment.release()

    @contextmanager
    def released(self) -> Iterator[None]:
        self.release()
        try:
            yield
        finally:
            self.refresh()

    def interrupt(self) -> None:
        self._db.interrupt()

    def close(self) -> None:
        self._db.close()
        if transaction := self._transaction:
            self._transaction = None
            transaction.close()
            if transaction.has_written:
                self._reporter.note("The open transaction was rolled back. End one with COMMIT to keep its changes.")
        self._attachment.close()

    def _supply_search(self, statement: Statement) -> None:
        """Once, and only when it may be needed, since it loads Arrow. Within a transaction it would be too late."""
        if not (self._has_search or self._transaction) and (
            statement.control == "begin" or self._may_search(statement)
        ):
            supply_search(self._attachment.db, lambda: self._attachment.root, self._reporter.note, self._db)
            self._has_search, self._cached_scope = True, None

    def _may_search(self, statement: Statement) -> bool:
        called = {function for _, function in calls(statement.tokens)}
        if called & SEARCH_MACROS:
            return True
        may_call_macro = not all(map(_NEVER_MACROS.fullmatch, called))
        reached = self._scope().with_dependencies([statement], strings_in(statement.parameters), scalar=may_call_macro)
        return any(function in SEARCH_MACROS for text in reached for _, function in calls(text.tokens))

    def _scope(self) -> Scope:
        if not self._cached_scope or self._cached_scope[0] != self._attachment.swaps:
            self._cached_scope = (self._attachment.swaps, Scope(self._db))
        return self._cached_scope[1]

    def _transaction_length(self, script: list[Statement]) -> int:
        """How many statements make up the transaction that the script begins with, if it also holds its end."""
        if self._transaction or script[0].control != "begin":
            return 0
        return next((count for count, last in enumerate(script, 1) if last.control in ("commit", "rollback")), 0)

    def _run_transaction(self, transaction: list[Statement]) -> Relation | None:
        """Run BEGIN to COMMIT or ROLLBACK. An error rolls it back, and the user's next ROLLBACK then does nothing."""

        def each(run: Callable[[Statement], Relation | None]) -> Relation | None:
            result = None
            try:
                for statement in transaction:
                    result = result if (rows := run(statement)) is None else rows
            except BaseException:
                with suppress(duckdb.Error):
                    self._db.rollback()
                self._cached_scope, self._has_rolled_back = None, True
                self._end_transaction()
                raise
            return result

        def under_lock(statement: Statement) -> Relation | None:
            self._refuse_jobs(statement)
            effect = Effect() if statement.control else effect_of(statement, self._scope())
            return self._execute(statement, effect, lazily=False)

        if self._will_write(transaction):
            return write_in_one_commit(self._attachment, lambda: each(under_lock))
        return each(lambda statement: self._run(statement, is_last=False))

    def _will_write(self, transaction: list[Statement]) -> bool:
        """Whether it commits a write that comes before anything which could change what a name means."""
        if transaction[-1].control == "commit":
            for statement in transaction[1:-1]:
                effect = effect_of(statement, self._scope())
                if effect.writes or effect.uses_sequence or statement.type not in _LEAVE_NAMES_UNCHANGED:
                    return effect.writes or effect.uses_sequence
        return False

    def _run(self, statement: Statement, *, is_last: bool) -> Relation | None:
        if statement.control:
            return self._control(statement)
        effect = effect_of(statement, self._scope())
        if self._transaction:
            self._refuse_jobs(statement)
        elif offsets := job_calls(statement, self._scope()):
            from biowarehouse.query.sql_jobs import run_with_jobs  # Plain queries need not load the models.

            def run(sql: str) -> Relation | None:
                return self._run_with_effect(replace(statement, sql=sql), effect, lazily=False)

            result = run_with_jobs(self._context, self._db, statement, offsets, run)
            self.refresh()
            return result
        return self._run_with_effect(statement, effect, lazily=is_last and not effect.reads_pipe)

    def _run_with_effect(self, statement: Statement, effect: Effect, *, lazily: bool) -> Relation | None:
        """Run it on the read-only catalog, on a commit's draft or on a private copy, as its effect requires."""

        def run() -> Relation | None:
            return self._execute(statement, effect, lazily=lazily)

        if transaction := self._transaction:
            transaction.has_written |= effect.writes
            return transaction.run_with_sequences(run) if effect.uses_sequence else run()
        if effect.writes or effect.uses_sequence:
            return write_in_one_commit(self._attachment, run)
        may_write_unseen = self._has_extensions and statement.type in (StatementType.CALL, StatementType.PRAGMA)
        if not (effect.needs_writable or may_write_unseen):
            return run()
        try:
            with closing(Transaction(self._attachment)) as transaction:
                result = run()
                transaction.publish(lambda: None)
                return result
        finally:
            self.refresh()

    def _execute(self, statement: Statement, effect: Effect, *, lazily: bool) -> Relation | None:
        if statement.type not in _LEAVE_NAMES_UNCHANGED:
            self._cached_scope = None
        result = statements.run(self._db, statement, lazily=lazily)
        self._has_extensions |= statement.type == StatementType.LOAD
        if statement.type == StatementType.SET and not value(
            self._db, "SELECT system.main.current_setting('search_path')"
        ):
            self._db.execute("USE warehouse")  # It has been reset, and DuckDB's default is not ours.
        only_reports = result is not None and not effect.has_rows and result.columns in (["Count"], ["Success"])
        return None if only_reports else result

    def _control(self, statement: Statement) -> Relation | None:
        def run() -> None:
            self._execute(statement, Effect(), lazily=False)

        def finish() -> None:
            ended.append(True)
            run()

        ended: list[bool] = []
        if statement.control == "begin" and not self._transaction:
            self._transaction = Transaction(self._attachment)
            try:
                run()
            except BaseException:
                self._end_transaction()
                raise
        elif statement.control == "begin" or not self._transaction:
            run()  # DuckDB says what is wrong with it.
        else:
            try:
                self._transaction.publish(finish) if statement.control == "commit" else finish()
            finally:
                if ended:
                    self._end_transaction()
        return None

    def _end_transaction(self) -> None:
        if transaction := self._transaction:
            self._transaction = None
            transaction.close()
            self.refresh()

    def _refuse_jobs(self, statement: Statement) -> None:
        if job_calls(statement, self._scope()):
            raise SettingError("A job cannot start within a transaction, whose changes it would not see. COMMIT first.")

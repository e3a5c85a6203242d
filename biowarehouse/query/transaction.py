"""Work on a private copy of the catalog, which holds no lock until it is merged with what others have committed."""

import filecmp
import shutil
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Generic, TypeVar

import duckdb

from biowarehouse.query import sequences
from biowarehouse.query.attachment import Attachment, log_of
from biowarehouse.store.commit import commit
from biowarehouse.store.connection import attach, connect

T = TypeVar("T")


class _NothingToCommitError(Exception):
    """Abandons a commit."""


class Outcome(Generic[T]):
    """What a statement gave or raised, kept until the sequences that it moved have been committed."""

    def __init__(self, run: Callable[[], T]) -> None:
        self.error: duckdb.Error | None = None
        try:
            self._result = run()
        except duckdb.Error as error:
            self.error = error

    def get(self) -> T:
        if self.error:
            raise self.error
        return self._result


def write_in_one_commit(attachment: Attachment, run: Callable[[], T]) -> T:
    """Run statements as one commit, under the writers' lock. They cannot conflict with anything."""

    def edit() -> Outcome[T]:
        attachment.share_root()
        before = sequences.positions(attachment.db)
        outcome = Outcome(run)
        if outcome.error:
            if not (moved := sequences.moved(before, sequences.positions(attachment.db))):
                raise outcome.error
            sequences.move(attachment.db, moved)  # DuckDB does not save them when a statement fails.
        return outcome

    return attachment.edit(edit).get()


class Transaction:
    """From its start to `close`, the user's connection sees the private copy as `warehouse`."""

    def __init__(self, attachment: Attachment) -> None:
        self._attachment, self._folder = attachment, attachment.folder
        self._holding = ExitStack()
        self._base, self._copy = self._holding.enter_context(attachment.private_copy())
        self._untouched = self._state()
        self.has_written = False

    def run_with_sequences(self, run: Callable[[], T]) -> T:
        """Run a statement that uses sequences. Their positions are committed at once, so no value is given twice."""
        outcomes = []

        def edit(draft: Path) -> None:
            with closing(connect(self._folder.root)) as db:
                attach(db, self._base, "READ_WRITE", "base")
                attach(db, draft, "READ_WRITE")
                # Our connection is outside the user's transaction, so it sees only the sequences that others see.
                ours, before = self._attachment.db, sequences.positions(db)
                sequences.follow(ours, before)
                outcomes.append(Outcome(run))
                after = sequences.positions(ours)
                sequences.follow(db, after, "base")  # Then the merge finds nothing of these to carry over.
                sequences.follow(db, after)
                db.execute("CHECKPOINT base; CHECKPOINT warehouse")
                if not sequences.moved(before, after):
                    raise _NothingToCommitError

        with suppress(_NothingToCommitError):
            commit(self._folder, edit=edit)
        return outcomes[0].get()

    def publish(self, finish: Callable[[], object]) -> None:
        """Call `finish`, which ends DuckDB's own transaction, and commit whatever the copy has gained.

        After a write, `finish` is called only once the writers' lock is held and the draft is made. So if the
        warehouse is busy or the disk is full, the transaction stays open and COMMIT can be tried again.
        """

        def edit(draft: Path) -> None:
            from biowarehouse.query.merge import merge  # Plain queries need not load it.

            if self.has_written:
                finish()
                if self._state() == self._untouched:
                    raise _NothingToCommitError
            self._attachment.finish_copy()
            if not log_of(self._base).exists() and filecmp.cmp(self._base, draft, shallow=False):
                shutil.copyfile(self._copy, draft)
            else:
                merge(self._folder.root, self._base, self._copy, draft)

        if not self.has_written:
            finish()
            if self._state() == self._untouched:  # A relation's method or an extension may have written.
                return
        with suppress(_NothingToCommitError):
            filecmp.clear_cache()
            commit(self._folder, edit=edit)

    def close(self) -> None:
        self._holding.close()

    def _state(self) -> list[tuple[int, int]]:
        stats = [file.stat() for file in (self._copy, log_of(self._copy)) if file.exists()]
        return [(stat.st_size, stat.st_mtime_ns) for stat in stats if stat.st_size]

"""Print results. Every format streams, so a result may be larger than memory."""

import csv
import io
import os
import re
import shutil
import sys
from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from itertools import chain, islice
from pathlib import Path
from typing import IO, TYPE_CHECKING

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

_ROWS_FOR_WIDTHS = 1000
_WIDEST_PADDING = 80
_NUMBERS = re.compile(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\([\d, ]+\)")
# The functions are named in full, since a user's macro can hide any of them.
_ROUNDED = """CASE WHEN system.main.abs(#{0}) >= 1 THEN system.main.round(#{0}, 4)::VARCHAR
    ELSE system.main.printf('%.4g', #{0}) END"""
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")  # An article's text must not send escape sequences to the terminal.


def printable(text: str) -> str:
    return _CONTROL.sub(" ", text)


def print_table(result: "DuckDBPyRelation") -> None:
    emit(result, "table", None)


def emit(result: "DuckDBPyRelation", format: str, output: Path | None) -> None:
    from biowarehouse.export.rows import write_rows
    from biowarehouse.query.references import is_pipe
    from biowarehouse.store.folder import replacing

    if output:
        with nullcontext(output) if is_pipe(str(output)) else replacing(output) as draft:
            if format == "table":
                with draft.open("w", encoding="utf-8") as file:
                    _table(result, file)
            elif format == "xlsx":
                from biowarehouse.export.workbooks import write_workbook

                for note in write_workbook({"result": result}, draft):
                    print(note, file=sys.stderr)
            else:
                write_rows(result, format, draft)
    elif format == "table":
        _table(result, sys.stdout)
    else:
        sys.stdout.flush()
        _piped(
            lambda path: write_rows(result, format, path),
            lambda pipe: shutil.copyfileobj(pipe, sys.stdout.buffer),
        )
        sys.stdout.flush()


def _piped(produce: Callable[[Path], None], consume: Callable[[IO[bytes]], None]) -> None:
    """DuckDB writes only to paths, so it is given a pipe's. It stays on this thread, where Ctrl-C reaches it."""
    reading, writing = os.pipe()

    def drain() -> None:
        with os.fdopen(reading, "rb") as pipe:
            consume(pipe)

    with ThreadPoolExecutor(1) as pool:
        drained = pool.submit(drain)
        try:
            produce(Path(f"/dev/fd/{writing}"))
        finally:
            os.close(writing)
            drained.result()  # If the reader went away, that is the error to report.


def _table(result: "DuckDBPyRelation", file: IO[str]) -> None:
    header, kinds = result.columns, list(map(str, result.types))
    cells = (_ROUNDED.format(i) if kind in ("FLOAT", "DOUBLE") else f"#{i}::VARCHAR" for i, kind in enumerate(kinds, 1))
    shown = result.select(", ".join(f"coalesce({cell}, 'NULL') AS c{i}" for i, cell in enumerate(cells)))
    right = [i for i, kind in enumerate(kinds) if _NUMBERS.fullmatch(kind)]
    csv.field_size_limit(sys.maxsize)

    def consume(pipe: IO[bytes]) -> None:
        rows = csv.reader(io.TextIOWrapper(pipe, "utf-8", newline=""), delimiter="\t")
        next(rows, None)
        if first := next(rows, None):
            print_rows(header, chain([first], rows), right, file)
            printed.append(True)

    printed: list[bool] = []
    _piped(lambda path: shown.write_csv(str(path), sep="\t", header=True, use_tmp_file=False), consume)
    if not printed:  # An empty result's header waits until the query is known to have succeeded.
        print_rows(header, [], right, file)


def print_rows(
    header: Sequence[str],
    rows: Iterable[Sequence[str]],
    right: Collection[int] = (),
    file: IO[str] | None = None,
    *,
    fit: bool = True,
) -> None:
    """Print aligned columns. Only on a terminal are long cells cut, to fit its width."""
    file = file or sys.stdout
    cleaned = ([printable(cell) for cell in row] for row in chain([header], rows))
    top = list(islice(cleaned, _ROWS_FOR_WIDTHS))
    widths = [max(map(len, column)) for column in zip(*top, strict=True)]
    cut = fit and file.isatty()
    limit = _WIDEST_PADDING
    if cut:
        room = shutil.get_terminal_size().columns - 2 * (len(widths) - 1)
        limit = next((n for n in range(room, 12, -1) if sum(min(n, width) for width in widths) <= room), 12)
    widths = [min(width, limit) for width in widths]
    for row in chain(top[:1], [["─" * width for width in widths]], top[1:], cleaned):
        cells = (
            cell.rjust(width) if i in right else (_shortened(cell, limit) if cut else cell).ljust(width)
            for i, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        file.write("  ".join(cells).rstrip() + "\n")


def _shortened(cell: str, limit: int) -> str:
    return f"{cell[: limit - 1]}…" if len(cell) > limit else cell

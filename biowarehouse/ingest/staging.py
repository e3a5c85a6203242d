"""Make any tabular file something that SQL can select from."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import duckdb
import pyarrow.parquet as pq

from biowarehouse.errors import FormatError
from biowarehouse.formats import tables
from biowarehouse.formats.tables import LINE
from biowarehouse.ingest.load import Load
from biowarehouse.store.parts import new_file
from biowarehouse.store.quoting import file_literal, identifier


@dataclass(frozen=True)
class Staged:
    """A table in a temporary file."""

    source: str  # For a FROM clause. It has the column `LINE` too.
    columns: list[str]
    is_text: bool  # Whether the file had no types of its own.

    def find(self, *wanted: str) -> str | None:
        """The first of some columns that the file has, however it spells the name, quoted for SQL."""
        keys = {tables.column_key(name): name for name in reversed(self.columns)}
        return next((identifier(keys[key]) for key in map(tables.column_key, wanted) if key in keys), None)

    def require(self, *wanted: str) -> str:
        if column := self.find(*wanted):
            return column
        raise FormatError(f"no column named {' or '.join(wanted)}; the file has {', '.join(self.columns[:30])}")


@contextmanager
def staged(load: Load) -> Iterator[Staged]:
    """CSV, TSV, a spreadsheet, Parquet or JSON Lines, told apart by content."""
    member, file = load.member, new_file(load.request.workspace)
    numbered = f"(SELECT row_number() OVER () AS {LINE}, * FROM {{}})"
    source = f"read_parquet({file_literal(file)}, hive_partitioning = false)"
    is_text = False
    try:
        if member.head.startswith(b"PAR1"):
            with file.open("wb") as target:
                shutil.copyfileobj(member.buffered(), target)
            source = numbered.format(source)
        elif load.is_json:
            with file.open("w", encoding="utf-8", newline="") as text:
                text.writelines(line.rstrip("\r\n") + "\n" for line in tables.lines(member))
            layout = "array" if load.head.lstrip().startswith("[") else "newline_delimited"
            options = f"sample_size = -1, hive_partitioning = false, maximum_object_size = {tables.MAX_LINE_CHARS}"
            source = f"read_json({file_literal(file)}, format = '{layout}', dateformat = 'iso', {options})"
            relation = load.db.sql(f"FROM {source}")
            # A column of mixed types would keep the quotation marks around its texts.
            cells = (
                f"{name} ->> '$' AS {name}" if str(kind) == "JSON" else name
                for name, kind in zip(map(identifier, relation.columns), relation.types, strict=True)
            )
            source = numbered.format(f"(SELECT {', '.join(cells)} FROM {source})")
        else:
            is_text = True
            batches = tables.read_batches(member, load.notes)
            with pq.ParquetWriter(file, (first := next(batches)).schema) as writer:
                writer.write_table(first)
                for batch in batches:
                    writer.write_table(batch)
        yield Staged(source, load.db.sql(f"FROM {source}").columns[1:], is_text)
    except (duckdb.InvalidInputException, duckdb.ConversionException) as error:
        cause = str(error).removeprefix("Invalid Input Error: ").partition("\n")[0].replace(str(file), member.filename)
        raise FormatError(f"{cause}; repair the file there") from error
    finally:
        file.unlink(missing_ok=True)

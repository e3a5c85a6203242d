"""Write docs/reference.md from the code: python -m docs.make_reference"""

import inspect
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory

import click

import biowarehouse
from biowarehouse import Warehouse
from biowarehouse.cli import main
from biowarehouse.models.registry import BUILT_IN
from biowarehouse.store import declarations

COLUMNS = """
SELECT view_name, views.comment, column_name, data_type, columns.comment
FROM duckdb_views() AS views JOIN duckdb_columns() AS columns ON table_oid = view_oid
WHERE views.database_name = 'warehouse' AND views.schema_name = 'main'
ORDER BY view_name, column_index"""


def table(header, rows):
    lines = [header, ["---"] * len(header), *([str(cell).replace("|", "\\|") for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def commands():
    root = click.Context(main, info_name="biowarehouse", terminal_width=100)
    yield f"```text\n{main.get_help(root)}\n```"
    for name, command in sorted(main.commands.items()):
        yield f"### {name}\n\n```text\n{command.get_help(click.Context(command, root, name))}\n```"


def models():
    for name, rows in groupby(Warehouse.models(), itemgetter("model")):
        listed = [(f"`{row['setting']}`", row["default"], row["meaning"]) for row in rows]
        yield f"### {name}\n\n{BUILT_IN[name].summary}.\n\n{table(['Setting', 'Default', 'Meaning'], listed)}"


def public_objects():
    """Each name that the package exports, and the documented methods of its classes."""
    for name in sorted(biowarehouse.__all__, key=lambda name: (name != "Warehouse", name.endswith("Error"))):
        yield name, (exported := getattr(biowarehouse, name))
        if name in ("Warehouse", "Job"):
            for method_name, method in inspect.getmembers(exported, inspect.isfunction):
                if not method_name.startswith("_") and f"{name}.{method_name}" != "Job.add":
                    yield f"{name}.{method_name}", method


def python_api():
    for name, exported in public_objects():
        signature = ""
        if inspect.isfunction(exported) or name == "Warehouse":
            parameters = [p.replace(annotation=p.empty) for p in inspect.signature(exported).parameters.values()]
            signature = f"{name}{inspect.Signature([p for p in parameters if p.name != 'self'])}\n\n"
        yield f"### {name}\n\n```text\n{signature}{inspect.getdoc(exported)}\n```"


def macros():
    for macro in declarations.definitions_in("sql/macros").values():
        if macro.usage:
            yield f"`{macro.usage}`", macro.comment


def views():
    with TemporaryDirectory() as folder, Warehouse(folder) as warehouse:
        found = warehouse.sql(COLUMNS).fetchall()
    for (name, comment), rows in groupby(found, itemgetter(0, 1)):
        columns = table(["Column", "Type", "Meaning"], [(f"`{row[2]}`", f"`{row[3]}`", row[4]) for row in rows])
        listed = "It has the columns of `articles`." if name.endswith("_corpus") else columns
        yield f"### {name}\n\n{comment}\n\n{listed}"


def reference():
    return "\n\n".join(
        [
            "# Reference\n\nGenerated from the code by `make reference`.",
            *("## Commands", *commands()),
            *("## Python", "The examples run on the demo, opened as `warehouse`.", *python_api()),
            *("## Models", *models()),
            *("## SQL functions", table(["Function", "Gives"], macros())),
            *("## Views", *views()),
        ]
    ) + "\n"  # fmt: skip


if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text(reference(), encoding="utf-8")

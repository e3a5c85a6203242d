"""Give SQL look-ups a stemmer, for words that a stemming run did not see in its corpus.

Other DuckDB clients lack this function, and can look up only the spellings that the run saw.
"""

from biowarehouse import sql_files
from biowarehouse.store.connection import Connection, value


def supply_stemmer(db: Connection, user: Connection | None = None) -> None:
    """Define the stemmer if some run needs it. Defining a function takes a tenth of a second.

    It is defined on the `user`'s connection if one is given, and otherwise on `db`. The check always runs on `db`.
    """
    if value(db, sql_files.load(__file__, "needs_stemmer")):
        (user or db).create_function("biowarehouse_stem", _stem, ["VARCHAR"], "VARCHAR")
        (user or db).execute("CREATE TEMP MACRO IF NOT EXISTS unseen_stem(word) AS biowarehouse_stem(word)")
        db.execute("SET VARIABLE has_stemmer = true")


def _stem(word: str) -> str:
    from biowarehouse.text.profiles import thesis

    return " ".join(thesis(word)) if len(word) < 100 else ""

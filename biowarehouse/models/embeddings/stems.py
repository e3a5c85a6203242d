"""Let SQL look-ups stem the words that a run never saw. Plain clients manage with the spellings that it did."""

from biowarehouse.store.connection import Connection, value

_NEEDED = """SELECT EXISTS (FROM warehouse.meta.runs WHERE settings LIKE '%"profile": "thesis"%')
    AND getvariable('has_stemmer') IS NULL"""


def supply_stemmer(db: Connection, user: Connection | None = None) -> None:
    """Only once a run stems its words, since defining a function costs a tenth of a second.

    It goes to the `user`'s connection, if there is one. What decides is asked of our own.
    """
    if value(db, _NEEDED):
        (user or db).create_function("biowarehouse_stem", _stem, ["VARCHAR"], "VARCHAR")
        (user or db).execute("CREATE TEMP MACRO IF NOT EXISTS unseen_stem(word) AS biowarehouse_stem(word)")
        db.execute("SET VARIABLE has_stemmer = true")


def _stem(word: str) -> str:
    from biowarehouse.text.profiles import thesis

    return " ".join(thesis(word)) if len(word) < 100 else ""

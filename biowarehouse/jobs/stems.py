"""Let SQL look-ups stem the words that a run never saw. Plain clients manage with the spellings that it did."""

from biowarehouse.store.connection import Connection, value

_NEEDED = """SELECT EXISTS (FROM meta.runs WHERE settings LIKE '%"profile": "thesis"%')
    AND getvariable('has_stemmer') IS NULL"""


def supply_stemmer(db: Connection) -> None:
    """Only once a run stems its words, since defining a function costs a tenth of a second."""
    if value(db, _NEEDED):
        db.create_function("biowarehouse_stem", _stem, ["VARCHAR"], "VARCHAR")
        db.execute("CREATE TEMP MACRO unseen_stem(word) AS biowarehouse_stem(word); SET VARIABLE has_stemmer = true")


def _stem(word: str) -> str:
    from biowarehouse.text.profiles import thesis

    return " ".join(thesis(word)) if len(word) < 100 else ""

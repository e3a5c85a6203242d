"""Say why a view holds no document."""

from biowarehouse.runs.staleness import view_query
from biowarehouse.store.connection import Connection, value


def why_empty(db: Connection, view: str, where: str | None) -> str:
    """The cause and the remedy, for a selection that holds no stored document."""

    def exists(query: str) -> bool:
        return value(db, "SELECT EXISTS (FROM query(?))", query)

    if not exists("FROM documents"):
        return "the warehouse has no documents. Ingest some first."
    if exists(view_query(view, where)):
        example = value(db, "SELECT doc_id FROM documents LIMIT 1")
        return f"none of its doc_id values is that of a stored document. They look like {example!r}."
    if where and exists(view_query(view, None)):
        return f"none of its rows meets the condition {where}."
    definition = value(db, "SELECT sql FROM duckdb_views() WHERE view_name = ? AND database_name = 'warehouse'", view)
    uses = (definition or "").replace("all_corpus", "")
    if not any(sign in uses for sign in ("mesh_", "_corpus")) or view == "all_corpus":
        return "it has no rows."
    if not exists("FROM mesh_descriptors"):
        return "no MeSH is loaded. Ingest a descriptor file, such as desc2024.xml.gz."
    indexed = value(db, "SELECT count(DISTINCT doc_id) FROM mesh_headings")
    if not indexed:
        return "no article has MeSH headings. Full text carries none: ingest the articles' PubMed records."
    total = value(db, "SELECT count(*) FROM articles")
    return f"it holds none of the {indexed:,} articles that have MeSH headings (of {total:,}). Choose broader terms."

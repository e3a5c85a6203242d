"""PubMed XML: baseline and update files, E-utilities output, books, and the MEDLINE files before 2017."""

import re
from collections.abc import Iterator

from pygixml import XMLNode

from biowarehouse.errors import FormatError
from biowarehouse.formats import identifiers
from biowarehouse.formats.dates import publication_date
from biowarehouse.formats.documents import Passage, Record, labelled_text
from biowarehouse.formats.placeholders import first_real, is_placeholder
from biowarehouse.formats.prose import prose
from biowarehouse.formats.xml import nodes_at, raw_text, text_at, texts_at, tidy

_ARTICLES = ("PubmedArticle", "PubmedBookArticle")
_DELETIONS = ("DeleteCitation", "DeleteDocument")
TAGS = {
    "PubmedArticleSet": _ARTICLES + _DELETIONS,
    "PubmedBookArticleSet": _ARTICLES + _DELETIONS,
    "PubmedArticle": _ARTICLES,
    "PubmedBookArticle": _ARTICLES,
    "MedlineCitationSet": ("MedlineCitation", *_DELETIONS),
}
"""The records under each root element."""

# The record's own identifiers. Its references and corrections carry those of other papers.
_OWN_IDS = "(../PubmedData | ../PubmedBookData | .)/ArticleIdList/ArticleId"
_doi = text_at(f"{_OWN_IDS}[@IdType='doi']")
_located_doi = text_at("ELocationID[@EIdType='doi'][not(@ValidYN='N')]")
_pmcid = text_at(f"{_OWN_IDS}[@IdType='pmc']")
_revised = text_at("concat(DateRevised/Year, DateRevised/Month, DateRevised/Day)")
_journal = text_at("Journal/Title | Book/BookTitle")
_authors = nodes_at("AuthorList[not(@Type='editors')]/Author[not(@ValidYN='N')]")
_book_authors = nodes_at("Book/AuthorList[@Type='authors']/Author")
_author = text_at("concat(LastName, CollectiveName, ', ', (ForeName | FirstName | Initials))")
_types = texts_at("PublicationTypeList/PublicationType | PublicationType")
_keywords = nodes_at("KeywordList/Keyword")
_other_abstracts = nodes_at("OtherAbstract")
_supplements = nodes_at("SupplMeshList/* | ChemicalList/*/NameOfSubstance[starts-with(@UI, 'C')]")
_retractions = nodes_at("CommentsCorrectionsList/*[@RefType='RetractionOf' or @RefType='RetractionIn']")


def file_sequence(filename: str) -> int:
    """A file's sequence number among NLM's releases: pubmed26n1335 is 2601335. Any other file is 0."""
    match = re.search(r"(?i)(?:pubmed|medline)(\d\d)n(\d{4})", filename)
    return int(match[1]) * 100_000 + int(match[2]) if match else 0


def read_records(node: XMLNode, sequence: int) -> list[Record]:
    """The record of a citation, or one for each PMID in a block of deletions."""
    if node.name in _DELETIONS:
        return [_new_record(pmid, "deletion", sequence) for pmid in node.children()]
    citation = node.child("MedlineCitation") or node.child("BookDocument") or node
    article = citation.child("Article") or citation
    record = _new_record(citation.child("PMID"), "citation", sequence)
    record.pmcid = identifiers.pmcid(_pmcid(citation))
    record.doi = identifiers.doi(_doi(citation)) or identifiers.doi(_located_doi(article))
    record.revised = _revised(citation)
    record.journal = _journal(article) or None
    record.year, record.published = _date(article)
    record.language = article.child_value("Language")
    names = (_author(author).strip(", ") for author in _authors(article) or _book_authors(article))
    record.authors = [name for name in names if name]
    record.publication_types = _types(article)
    record.keywords = [keyword for keyword in map(prose, _keywords(citation)) if keyword]
    record.headings = list(_headings(citation.child("MeshHeadingList")))
    record.supplements = [name.attribute("UI").value for name in _supplements(citation)]
    record.retracted = "Retracted Publication" in record.publication_types
    for link in _retractions(citation):
        if link.attribute("RefType").value == "RetractionIn":
            record.retracted = True
        elif target := identifiers.pmid(link.child_value("PMID") or ""):
            record.retracts = [*record.retracts, str(target)]
    _read_text(record, citation, article)
    return [record]


def _new_record(node: XMLNode, kind: str, sequence: int) -> Record:
    pmid = identifiers.pmid(raw_text(node)) if node else None
    if pmid is None:
        raise FormatError("the record has no valid PMID; add it, or remove the record")
    version = node.attribute("Version").value or ""
    number = int(version) if version.isdecimal() and len(version) < 9 else 1
    return Record(f"pubmed:{pmid}", "pubmed", kind, pmid, version=number, sequence=sequence)


def _date(article: XMLNode) -> tuple[int | None, str | None]:
    date = (article.child("Journal").child("JournalIssue") or article.child("Book")).child("PubDate")
    year = date.child_value("Year") or date.child_value("MedlineDate") or ""
    return publication_date(year.strip(), date.child_value("Month") or "", date.child_value("Day") or "")


def _headings(headings: XMLNode) -> Iterator[tuple[str | None, str, bool, list[str]]]:
    for heading in headings.children():
        descriptor = heading.child("DescriptorName")
        major = descriptor.attribute("MajorTopicYN").value == "Y"
        qualifiers = []
        qualifier = descriptor.next_element_sibling
        while qualifier:
            qualifiers.append(qualifier.value)
            major = major or qualifier.attribute("MajorTopicYN").value == "Y"
            qualifier = qualifier.next_element_sibling
        yield descriptor.attribute("UI").value, descriptor.value, major, qualifiers


def _read_text(record: Record, citation: XMLNode, article: XMLNode) -> None:
    titles = article.child("ArticleTitle"), article.child("VernacularTitle"), article.child("Book").child("BookTitle")
    record.title = first_real(map(prose, titles))
    abstract = article.child("Abstract")
    passages: list[Passage] = [("title", None, "title", record.title)] if record.title else []
    if abstract:
        passages += (parts := _abstract(abstract))
        record.abstract = labelled_text(parts)
        record.copyright = tidy(abstract.child_value("CopyrightInformation") or "") or None
    record.passages = passages
    record.other_abstracts = [text for other in _other_abstracts(citation) if (text := labelled_text(_abstract(other)))]


def _abstract(node: XMLNode) -> list[Passage]:
    parts: list[Passage] = [
        ("abstract", part.attribute("Label").value, "abstract", text)
        for part in node.children()
        if part.name == "AbstractText" and (text := prose(part))
    ]
    return [] if len(parts) == 1 and is_placeholder(parts[0][3]) else parts

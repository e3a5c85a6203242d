"""JATS and NLM full text, as PMC, Europe PMC, E-utilities and publishers write it."""

import re
from collections.abc import Iterator

from pygixml import XMLNode
from xxhash import xxh3_64_hexdigest

from biowarehouse.errors import FormatError
from biowarehouse.formats import identifiers
from biowarehouse.formats.dates import publication_date
from biowarehouse.formats.documents import Passage, Record, labelled_text
from biowarehouse.formats.jats_authors import read_authors
from biowarehouse.formats.jats_body import read_passages
from biowarehouse.formats.licenses import license_name
from biowarehouse.formats.placeholders import is_placeholder
from biowarehouse.formats.prose import prose
from biowarehouse.formats.sections import section_type
from biowarehouse.formats.xml import nodes_at, raw_text, text_at, tidy

TAGS = ("article",)

_HREF = "@*[contains(name(), 'href')]"
_href = text_at(_HREF)
_journal = text_at("front/journal-meta//journal-title")
_journal_id = text_at("front/journal-meta/journal-id")
_version = text_at("article-version[@article-version-type='pmc-version'] | */article-version[not(@vocab)]")
_keywords = nodes_at("kwd-group[not(contains(@kwd-group-type, 'abbr'))]//kwd")
_licenses = nodes_at("permissions/license | license")
_license_links = nodes_at(f"descendant-or-self::*[{_HREF}]")
_copyright = text_at("permissions/copyright-statement | copyright-statement")
_abstracts = nodes_at("abstract")
_abstract_text = text_at("self::*[count(.//p) = 1]//p")
_dates = nodes_at("pub-date[year]")
_date_kind = text_at("concat(@pub-type, @date-type, ' ', @publication-format)")
_related = nodes_at("related-article[contains(@related-article-type, 'retract')]")
_flagged = text_at("custom-meta-group/*[meta-name='is-retracted' or meta-name='pmc-status-retracted']/meta-value")
_back = nodes_at("back/sec | back/app-group | floats-group | floats-wrap")

_VERSIONED = re.compile(r"([0-9]+)\.([0-9]{1,6})\b")
_DATE_ORDER = ("epub", "pub electronic", "pub", "ppub", "collection", "")
_NOT_PUBLICATION = re.compile("release|submitted|preprint|corrected|retracted|update")
_MAIN_SECTIONS = ("methods", "results", "discussion", "conclusions")


def is_jats(root: str, head: bytes) -> bool:
    if root in ("", "html"):
        return False
    return root in ("article", "pmc-articleset") or bool(re.search(rb"<(\w+:)?article-meta[\s>]", head))


def read_record(article: XMLNode, filename: str) -> Record:
    """Read the main article. Its sub-articles and responses (reviews, translations) are left out.

    `filename` may give the PMCID and version; it is empty for a file that wraps several articles.
    """
    meta = article.child("front").child("article-meta")
    if not meta:
        raise FormatError("the article has no <front> with <article-meta>, so it is not JATS")
    record = Record(source="pmc", kind="full_text")
    record.journal = _journal(article) or _journal_id(article) or None
    record.year, record.published = _date(meta)
    record.authors = read_authors(meta)
    record.keywords = list(dict.fromkeys(filter(None, map(prose, _keywords(meta)))))
    record.publication_types = [kind] if (kind := article.attribute("article-type").value) else []
    record.copyright = _copyright(meta) or None
    record.license = _license(meta, record.copyright or "")
    _read_text(record, article, meta)
    _identify(record, meta, filename)
    _read_retractions(record, meta)
    return record


def _identify(record: Record, meta: XMLNode, filename: str) -> None:
    ids = {
        (node.attribute("pub-id-type").value or "").lower(): raw_text(node).strip()
        for node in reversed(list(meta.children()))
        if node.name == "article-id"
    }
    record.pmid = identifiers.pmid(ids.get("pmid", ""))
    record.doi = identifiers.doi(ids.get("doi", ""))
    spellings = [ids.get(kind, "") for kind in ("pmcid-ver", "pmcid", "pmc")]
    named = re.findall(r"^(PMC\d+)(?:\.\w+){0,2}\.n?xml$", filename)  # Some of PMC's older files state none.
    if revised := re.search(r"\.revised(\d+)\.xml$", filename):  # As fetch names a text that has changed.
        record.revised = revised[1]
    record.pmcid = next(filter(None, map(identifiers.pmcid, spellings + named)), None)
    if record.pmcid:
        record.doc_id = f"pmc:{record.pmcid}"
        versioned = " ".join([*spellings, filename, f"{record.pmcid}.{_version(meta)}"])
        record.version = next((int(n) for key, n in _VERSIONED.findall(versioned) if key == record.pmcid[3:]), 1)
    elif record.pmid:
        record.doc_id = f"jats:{record.pmid}"
    elif record.doi:
        record.doc_id = f"doi:{record.doi}"
    else:
        record.doc_id = f"jats:x{xxh3_64_hexdigest(repr(record.passages).encode())}"


def _date(meta: XMLNode) -> tuple[int | None, str | None]:
    """The electronic date, else the printed one; always the parts of a single date."""
    dates = [(_date_kind(date), date) for date in _dates(meta)]
    for wanted in _DATE_ORDER:
        for kind, date in dates:
            if kind.startswith(wanted) and not _NOT_PUBLICATION.search(kind):
                return publication_date(*((date.child_value(n) or "").strip() for n in ("year", "month", "day")))
    return None, None


def _license(meta: XMLNode, copyright_line: str) -> str | None:
    statements = [" ".join([raw_text(node), *map(_href, _license_links(node))]) for node in _licenses(meta)]
    stated, implied = license_name(tidy(" ".join(statements))), license_name(copyright_line)
    return implied if stated in (None, "other") and implied not in (None, "other") else stated


def _title(titles: XMLNode) -> str | None:
    """The article's own, else a translation."""
    translated = titles.child("trans-title-group") or titles
    for group, names in ((titles, ("article-title", "subtitle")), (translated, ("trans-title", "trans-subtitle"))):
        if parts := [part for name in names if (part := prose(group.child(name))) and not is_placeholder(part)]:
            return ": ".join(parts)
    return None


def _read_text(record: Record, article: XMLNode, meta: XMLNode) -> None:
    record.title = _title(meta.child("title-group"))
    passages: list[Passage] = [("title", None, "title", record.title)] if record.title else []

    abstracts = [node for node in _abstracts(meta) if not is_placeholder(_abstract_text(node))]
    untyped = [node for node in abstracts if not node.attribute("abstract-type").value]
    main = (untyped or sorted(abstracts, key=lambda node: -len(raw_text(node))))[:1]
    others = []
    for node in main + [node for node in abstracts if node not in main]:
        parts = read_passages(node, "abstract", None, "abstract")
        text = labelled_text([part for part in parts if part[0] == "abstract"])
        if node in main:
            record.abstract = text
        elif text:
            others.append(text)
        passages += parts
    record.other_abstracts = others

    body = read_passages(article.child("body"), "paragraph", None, None)
    record.has_full_text = bool(body) or bool(next(article.child("body").children(), None))
    record.passages = [*passages, *body, *_after_body(article)]


def _after_body(article: XMLNode) -> Iterator[Passage]:
    """Floating captions, appendices, and the main sections that some journals put at the back."""
    for node in _back(article):
        if node.name != "sec":
            yield from read_passages(node, "paragraph", None, "appendix" if node.name == "app-group" else "other")
        elif section_type(prose(node.child("title"))) in _MAIN_SECTIONS:
            yield from read_passages(node, "paragraph", None, None)


def _read_retractions(record: Record, meta: XMLNode) -> None:
    """A notice names the papers that it retracts; it is not itself retracted, whatever its title says."""
    targets = []
    for link in _related(meta):
        if link.attribute("related-article-type").value != "retracted-article":
            record.retracted = True
            continue
        href = _href(link)
        is_pmc = "pmc" in f"{link.attribute('ext-link-type').value}{href}".lower()
        targets.append(identifiers.doi(href) or (identifiers.pmcid if is_pmc else identifiers.pmid)(href))
    record.retracts = [str(target) for target in targets if target]
    is_notice = bool(targets) or "retraction" in record.publication_types
    titled = re.match(r"(?i)\W*retracted( article)?\s*[:\]]", record.title or "")
    record.retracted = not is_notice and (record.retracted or bool(titled) or _flagged(meta) == "yes")

"""The prose of a saved web page."""

from bs4 import BeautifulSoup

MAX_PAGE_BYTES = 16 << 20

_NOT_PROSE = (
    "script, style, noscript, nav, header, footer, aside, form, sup.reference, ol.references, .reflist, .navbox, "
    ".infobox, .sidebar, .metadata, .mw-editsection, .toc, #toc, [role=navigation], [hidden]"
)
_BLOCKS = (
    *("p", "div", "li", "dd", "dt", "br", "blockquote", "section", "tr", "caption", "figcaption"),
    *("h1", "h2", "h3", "h4", "h5", "h6"),
)


def page_text(page: bytes) -> str:
    """Its paragraphs and its tables' rows, with blank lines between them, without menus, references or scripts."""
    soup = BeautifulSoup(page, "html.parser")
    candidates = map(soup.select, ("#mw-content-text", "main", "article", "body"))
    content = next((elements[0] for elements in candidates if len(elements) == 1), soup)
    for element in content.select(_NOT_PROSE):
        if not (element.name == "form" and element.find("p")):  # Some sites wrap the whole page in one.
            element.extract()
    for cell in content.find_all(("td", "th")):
        cell.append(" ")
    for element in content.find_all(_BLOCKS):
        element.insert_before("\0")
        element.insert_after("\0")
    return "\n\n".join(filter(None, (" ".join(block.split()) for block in content.get_text().split("\0"))))

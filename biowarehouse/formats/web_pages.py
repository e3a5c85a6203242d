"""The prose of a saved web page."""

from bs4 import BeautifulSoup

MAX_PAGE_BYTES = 16 << 20

_NOT_PROSE = (
    "script, style, noscript, nav, header, footer, aside, form, table, figure, sup.reference, ol.references, "
    ".reflist, .navbox, .mw-editsection, .toc, #toc, [role=navigation], [hidden]"
)
_BLOCKS = ("p", "div", "li", "dd", "dt", "br", "blockquote", "section", "h1", "h2", "h3", "h4", "h5", "h6")


def page_text(page: bytes) -> str:
    """Its paragraphs, with blank lines between them, without menus, tables, references or scripts."""
    soup = BeautifulSoup(page, "html.parser")
    content = next(filter(None, map(soup.select_one, ("#mw-content-text", "main", "article", "body"))), soup)
    for element in content.select(_NOT_PROSE):
        if not (element.name in ("table", "form") and element.find("p")):  # Older pages use them for layout.
            element.extract()
    for element in content.find_all(_BLOCKS):
        element.insert_before("\0")
        element.insert_after("\0")
    return "\n\n".join(filter(None, (" ".join(block.split()) for block in content.get_text().split("\0"))))

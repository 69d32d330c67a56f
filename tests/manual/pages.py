"""The README and the pages of docs/, as text and as blocks of code."""
import re
from collections import namedtuple
from functools import cache

from harness import ROOT

README = ROOT / "README.md"
INDEX = ROOT / "docs/README.md"
TUTORIALS = sorted(ROOT.glob("docs/tutorial-*.md"))
PAGES = [README, *sorted(ROOT.glob("docs/*.md"))]
REFERENCE = [page for page in PAGES if page not in (README, INDEX, *TUTORIALS)]

Block = namedtuple("Block", "language text is_run")

FENCED = re.compile(r"^(<!-- not run -->\n)?```(\w*)\n(.*?)^```$", re.M | re.S)


def read(page):
    return page.read_text(encoding="utf-8")


def blocks(page):
    return [Block(language, text, language == "sh" and not mark)
            for mark, language, text in FENCED.findall(read(page))]


def prose(page):
    return FENCED.sub("", read(page))


@cache
def code(page):
    """Every fenced block, indented line and span between backticks."""
    text = prose(page)
    return [*(block.text for block in blocks(page)),
            *re.findall(r"(?<=\n\n)(?:    .*\n)+", text),
            *(span.replace("\n", " ") for span in re.findall(r"`([^`]+)`", text))]

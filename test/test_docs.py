import ast
import re
import runpy

import pytest
from support import ROOT

from ackermann_kinematics.supervisor.inhibits import Cause

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def quoted_messages(name):
    """Each message in a page's "It says" columns, as the parts between its "…"."""
    text = (ROOT / "docs" / name).read_text("utf-8")
    rows = "".join(re.findall(r"^\| It says \|.*\n((?:\|.*\n)+)", text, re.M))
    cells = " ".join(row.split("|")[1] for row in rows.splitlines())
    return [quote.split("…") for quote in re.findall(r"`([^`]+)`", cells)]


def test_the_generated_tables_are_up_to_date():
    for page, text in runpy.run_path(str(ROOT / "docs/make_reference.py"))["pages"]().items():
        assert page.read_text("utf-8") == text, "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_readme_lists_every_page():
    contents = (ROOT / "README.md").read_text("utf-8").partition("\n## Manual\n")[2]
    assert not [page.name for page in ROOT.glob("docs/*.md") if f"/{page.name})" not in contents]


def test_troubleshooting_has_every_reason_to_stand_still():
    quotes = [".*".join(map(re.escape, parts)) for parts in quoted_messages("troubleshooting.md")]
    texts = [cause.value.text for cause in Cause]
    assert not [text for text in texts if not any(re.search(quote, text) for quote in quotes)]


def test_the_quoted_messages_are_in_the_source():
    files = [*ROOT.glob("ackermann_*/**/*.py"), *ROOT.glob("launch/*.py")]
    nodes = (node for file in files for node in ast.walk(ast.parse(file.read_text("utf-8"))))
    texts = "\n".join(str(node.value) for node in nodes if isinstance(node, ast.Constant))
    for page in ("troubleshooting.md", "outdoors.md"):
        quotes = quoted_messages(page)
        assert quotes
        assert not [part for parts in quotes for part in parts if part.strip() not in texts], page

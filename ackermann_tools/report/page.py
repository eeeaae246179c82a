"""Blocks as one page."""

from collections.abc import Sequence

import jinja2

from ackermann_tools.report.blocks import Block

_TEMPLATES = jinja2.Environment(loader=jinja2.PackageLoader(__package__, ""), autoescape=True)


def render_page(title: str, blocks: Sequence[Block]) -> str:
    return _TEMPLATES.get_template("page.html").render(title=title, blocks=blocks)

"""Renders blocks as one HTML page."""

from collections.abc import Sequence

import jinja2

from ackermann_tools.report.blocks import Block
from ackermann_tools.report.chart import chart_of
from ackermann_tools.report.origin import Origin

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("ackermann_tools", "report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
_TEMPLATES.tests["failure"] = lambda text: text.endswith("FAIL")
# A note that begins with the name of a joint, a setting or a file must not get a capital.
_TEMPLATES.tests["prose"] = lambda text: text.partition(" ")[0].rstrip(",:;").isalpha()


def render_page(title: str, origin: Origin, blocks: Sequence[Block]) -> str:
    kinds = [(type(block).__name__, block) for block in (*blocks, *origin.tables)]
    page = _TEMPLATES.get_template("page.html").render(
        title=title, origin=origin, blocks=kinds, chart_of=chart_of
    )
    # A file's name may hold bytes that are not UTF-8.
    return page.encode(errors="replace").decode()

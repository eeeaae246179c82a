"""Rewrites the table of settings in vehicle-file.md from their declarations."""

from pathlib import Path

from ackermann_description.vehicle.vehicle import REQUIRED, SECTIONS
from ackermann_kinematics.settings import Setting
from ackermann_kinematics.supervisor.settings import Source

PAGE = Path(__file__).with_name("vehicle-file.md")
MARK = "<!-- `make docs` writes all that follows. -->\n"


def page_text() -> str:
    lines = [PAGE.read_text("utf-8").partition(MARK)[0] + MARK.strip()]
    for section, kind in {**SECTIONS, "sources.NAME": Source}.items():
        lines += ["", f"### {section}", "", "| Setting | Default | Allowed | Live | Meaning |"]
        lines.append("|---|---|---|---|---|")
        for name, each in kind.declared().items():
            default = "required" if f"{section}.{name}" in REQUIRED else _default(each)
            live = "yes" if each.live else ""
            lines.append(f"| `{name}` | {default} | {each.allowed} | {live} | {each.help} |")
    return "\n".join(lines) + "\n"


def _default(declared: Setting) -> str:
    value = declared.default
    text = str(value).lower() if isinstance(value, bool) else str(value).removesuffix(".0")
    power = {1: "", 2: "²", 3: "³"}[declared.power]
    return f"{text} ∝ {declared.scales_with}{power}" if declared.scales_with else text


if __name__ == "__main__":
    PAGE.write_text(page_text(), "utf-8")

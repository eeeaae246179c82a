"""Writes the manual's tables of settings and of reasons to stop, from their declarations."""

from pathlib import Path

from ackermann_description.vehicle.vehicle import GROUPS, REQUIRED, SECTIONS
from ackermann_kinematics.settings import Setting
from ackermann_kinematics.supervisor.inhibits import Cause, Who

MARK = "<!-- `make docs` writes all that follows. -->\n"
WHO = {
    Who.NOBODY: "Nobody",
    Who.CREEPING_PERSON: "A person, at `obstacles.creep_speed`",
    Who.PERSON: "A person",
    Who.ANYONE: "Anyone",
}


def pages() -> dict[Path, str]:
    """Return the text that each page should have."""
    tables = {"vehicle-file.md": _settings(), "reasons.md": _reasons()}
    paths = {Path(__file__).with_name(name): lines for name, lines in tables.items()}
    return {
        path: path.read_text("utf-8").partition(MARK)[0] + MARK + "\n".join(lines) + "\n"
        for path, lines in paths.items()
    }


def _settings() -> list[str]:
    lines = []
    groups = {
        f"{name}.NAME": kind for name, kind in GROUPS.items() if kind not in SECTIONS.values()
    }
    for section, kind in (SECTIONS | groups).items():
        lines += ["", f"### {section}", "", "| Setting | Default | Allowed | Live | Meaning |"]
        lines.append("|---|---|---|---|---|")
        for name, each in kind.declared().items():
            default = "required" if f"{section}.{name}" in REQUIRED else _default(each)
            live = "yes" if each.live else ""
            lines.append(f"| `{name}` | {default} | {each.allowed} | {live} | {each.help} |")
    return lines


def _reasons() -> list[str]:
    lines = ["", "| The car says | Who may still drive | Braking | Ends goals | What clears it |"]
    lines.append("|---|---|---|---|---|")
    for rule in (cause.value for cause in Cause):
        text, ends = rule.text.replace("{}", "…"), "yes" if rule.ends_goals else ""
        cells = text, WHO[rule.who], rule.braking.value, ends, rule.cleared_by
        lines.append(f"| {' | '.join(cells)} |")
    return lines


def _default(declared: Setting) -> str:
    value = declared.default
    text = str(value).lower() if isinstance(value, bool) else str(value).removesuffix(".0")
    power = {1: "", 2: "²", 3: "³"}[declared.power]
    return f"{text} ∝ {declared.scales_with}{power}" if declared.scales_with else text


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, "utf-8")

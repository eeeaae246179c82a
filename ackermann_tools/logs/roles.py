"""Options of the form ROLE=NAME, which say where in a log each quantity is."""

from collections.abc import Callable, Sequence

import click

from ackermann_kinematics.errors import AckermannError
from ackermann_tools.cli.options import Verb


def role_option(flag: str, roles: Sequence[str], what: str) -> Callable[[Verb], Verb]:
    """A repeatable option, as the argument `named`: a name for each role that was given."""

    def parsed(texts: Sequence[str]) -> dict[str, str]:
        named = {}
        for text in texts:
            role, equals, name = (part.strip() for part in text.partition("="))
            if not equals or role.lower() not in roles:
                raise AckermannError(
                    f"{flag} {text}: is not ROLE=NAME; the roles are {', '.join(roles)}"
                )
            named[role.lower()] = name
        return named

    return click.option(
        flag,
        "named",
        multiple=True,
        metavar="ROLE=NAME",
        callback=lambda _context, _option, texts: parsed(texts),
        help=f"{what} of a role: {', '.join(roles)}. An empty name leaves it out. Repeatable.",
    )

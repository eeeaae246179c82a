"""The errors that a user can mend."""


class AckermannError(ValueError):
    """Bad input. The message names the place and the remedy, so it is shown without a traceback."""


class SettingError(AckermannError):
    """A setting that cannot have the value it was given."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(f"{key}: {problem}")
        self.key = key
        self.problem = problem

"""The errors that a user can fix."""


class AckermannError(ValueError):
    """Bad input. Its message says what is wrong and what to do, so it needs no traceback."""


class SettingError(AckermannError):
    """A setting has a value that is not allowed."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(f"{key}: {problem}")
        self.key = key
        self.problem = problem

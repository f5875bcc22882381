"""What to tell of a stored JSON file that does not fit its schema."""

from typing import NamedTuple

from pydantic import ValidationError


class Problem(NamedTuple):
    where: str
    message: str
    given: object

    def __str__(self) -> str:
        return f"{self.where}: {self.message}"


def main_problem(error: ValidationError) -> Problem:
    """Another `format` explains all the others, so it comes first."""
    problem = next((each for each in error.errors() if each["loc"] == ("format",)), error.errors()[0])
    return Problem(".".join(map(str, problem["loc"])) or "content", problem["msg"], problem["input"])

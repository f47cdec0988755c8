"""A stop that the user can settle, with the options that would settle it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

Options = Mapping[str, Any]

_OF_THE_READER = {"affected", "variant", "columns", "codes", "set_aside", "drop_unlinked"}


class Unsettled(ValueError):
    """An error that the user can settle by giving an option.

    ``remedies`` maps the start of a sentence, such as "If 1 means affected", to arguments.
    """

    def __init__(self, problem: str, remedies: Mapping[str, Options]) -> None:
        super().__init__(problem, remedies)
        self.problem, self.remedies = problem, remedies

    def worded(self, spell: Callable[[Options], str]) -> str:
        """Write the message, with the options spelled for Python or for the command line."""
        lines = [f"{case}, pass {spell(options)}" for case, options in self.remedies.items()]
        return "\n  ".join([self.problem, *lines])

    def __str__(self) -> str:
        return self.worded(_as_arguments)


def _as_arguments(options: Options) -> str:
    arguments = ", ".join(f"{name}={value!r}" for name, value in options.items())
    return arguments + (" to read_families." if _OF_THE_READER.issuperset(options) else ".")

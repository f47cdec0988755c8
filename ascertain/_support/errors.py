"""Failures of a sum that a caller may want to catch."""

MAX_TERMS = 10_000_000


class TooHard(ValueError):
    """A family's exact sum would take too long."""

    def __init__(self, label: str = "A family") -> None:
        self.problem = f"{label} needs over {MAX_TERMS:,} terms to sum exactly"
        super().__init__(
            f"{self.problem}. It has too many interlocking loops of untyped people, or its rule "
            "has too many parts or too high a threshold."
        )


class Impossible(ValueError):
    """No values of the parameters could have produced a family."""

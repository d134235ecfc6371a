"""Numbers as the pages write them."""

# They keep a sign beside its number in right-to-left text.
_START_ISOLATE = "\N{LEFT-TO-RIGHT ISOLATE}"
_END_ISOLATE = "\N{POP DIRECTIONAL ISOLATE}"


def percent(share: float | None, places: int = 1) -> str:
    """A share from 0 to 1 as a percentage, or a dash if there is no number."""
    if not isinstance(share, int | float):
        return "–"
    return f"{_START_ISOLATE}{share:.{places}%}{_END_ISOLATE}"

"""When a training loop adds a point to its curves."""


def is_check_due(step: int, steps: int, *, checks: int) -> bool:
    """True at `checks` evenly spaced steps, counted from 1, of which the last is `steps`."""
    return step * checks // steps > (step - 1) * checks // steps

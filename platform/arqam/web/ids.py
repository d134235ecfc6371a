"""Row ids that arrive from outside, and may be anything."""

from uuid import UUID

# A database refuses to compare a larger number with an id.
LARGEST_ID = 2**63 - 1
LARGEST_REVISION = 2**30


def parse_id(text: str) -> int | None:
    """The row id in this text, or None unless it is a whole number that a row could have."""
    if not text.isdecimal() or len(text) > len(str(LARGEST_ID)):
        return None
    number = int(text)
    return number if number <= LARGEST_ID else None


def parse_uuid(text: str) -> UUID | None:
    """The UUID in this text, or None."""
    try:
        return UUID(text)
    except ValueError:
        return None

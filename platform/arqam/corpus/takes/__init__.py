"""A recording's way from upload to clips."""

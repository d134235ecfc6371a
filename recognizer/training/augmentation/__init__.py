"""Making varied training audio from clean clips."""

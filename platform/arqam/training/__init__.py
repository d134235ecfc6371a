"""Runs, the versions that they make, and their evaluation."""

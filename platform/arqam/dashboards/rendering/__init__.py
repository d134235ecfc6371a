"""Panels as HTML, CSV and LaTeX."""

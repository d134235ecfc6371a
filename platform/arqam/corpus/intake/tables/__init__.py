"""Parsing CSV, TSV and xlsx tables: their rows, their columns and the values in their cells."""

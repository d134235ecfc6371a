"""Importing recordings that people already have.

folder or zip → input_files → a reader → Listing → planning → Plan → importing → takes, and a Report
"""

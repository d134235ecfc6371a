"""The largest tables as arrays, so that a page can count a million rows without reading each of them.

A campaign's clips, or an evaluation's outcomes, are stored as one compressed row of columns. Triggers list every row
that has changed since, and a reader takes those from the table itself. So what is read is never stale, no write has to
announce itself, and writers share no row: they only append to the list.
"""

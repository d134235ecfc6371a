"""The researcher's pages. `views` reads a request, `panels` works out its figures, and `rendering` writes them out."""

"""One reader for each layout of recordings. Each turns input files into a `Listing`; `choice` picks the reader."""

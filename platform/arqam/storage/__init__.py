"""Where files are kept: the data folder or a bucket, and scratch space for work in progress."""

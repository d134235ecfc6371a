"""From results to tables and charts. Nothing here knows of a request or a response."""

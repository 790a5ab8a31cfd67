"""Jobs: solves that run in the background."""

"""Watching a replica's traffic for new patterns."""

"""Sources of days to learn from."""

"""The lifelong methods that the service does not take."""

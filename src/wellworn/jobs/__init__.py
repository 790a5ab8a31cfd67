"""Solves that run as jobs."""

"""Routing problems and their plans, validated once at the edge."""

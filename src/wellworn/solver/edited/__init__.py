"""Costs a plan that someone else made or edited, and says what it breaks."""

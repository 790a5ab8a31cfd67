"""The steering policy, which chooses the settings of a search."""

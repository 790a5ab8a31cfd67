"""The start policy, which makes the first plan of a day with rules."""

"""The policies, a folder for each, with what they share: checkpoints, decision steps and decoding."""

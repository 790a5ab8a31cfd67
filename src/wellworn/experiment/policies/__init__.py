"""The policies that only experiments train: the next-node policy, and the paper's backbones."""

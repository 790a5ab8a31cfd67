"""The backbones of the LLR-BC paper: POMO, Omni and INViT."""

"""Model folders, their cards, and pretrained models from the hub."""

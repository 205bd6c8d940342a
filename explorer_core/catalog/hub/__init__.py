"""Pretrained models. ``store``, ``folders`` and ``families`` need no import of transformers."""

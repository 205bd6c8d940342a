"""See inside encoder-decoder models. The names in ``__init__.pyi`` are the public surface."""

import lazy_loader

# Imported on first use, so that the command is ready for Ctrl-C before PyTorch starts to load.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

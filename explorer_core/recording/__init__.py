"""Record a user's own PyTorch module as a trace.

``hooks`` watches the module run, and ``attention`` and ``recurrent`` turn each call into arrays.
``layers`` and ``cells`` then sort those into an encoder and a decoder, ``faults`` names what is
wrong with them, and ``assembly`` makes the trace.
"""

"""The decoding loop, teacher forcing, and the edits that act on both."""

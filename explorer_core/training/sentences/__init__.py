"""The bundled English to French recipe: from the corpora to a pass of training pairs."""

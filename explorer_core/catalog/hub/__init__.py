"""Pretrained models from Hugging Face. Only ``store`` can be imported without transformers."""

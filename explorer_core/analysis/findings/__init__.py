"""What a model's numbers mean: found on some inputs, checked on others, stored in its folder."""

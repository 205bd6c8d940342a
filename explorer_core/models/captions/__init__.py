"""What the pages say of each model and cell, kept out of the files that compute them."""

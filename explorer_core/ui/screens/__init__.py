"""One folder for each script in ``pages/``. A screen imports no other screen."""

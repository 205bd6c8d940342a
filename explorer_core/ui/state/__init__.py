"""What a visitor is looking at, and the models and results that all visitors share."""

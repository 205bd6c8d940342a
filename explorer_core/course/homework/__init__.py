"""Exercises that a real model checks, and the marking of what students hand in."""

"""The programming lab: five functions that a student writes, each run inside a trained model.

Each exercise is one file, with its equations, their usual mistakes, and the way into the model.
A student's code runs only in their own notebook or script, never on the server.
"""

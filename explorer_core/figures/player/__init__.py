"""The player, for the app, a file or a notebook. It needs a trace and nothing else."""

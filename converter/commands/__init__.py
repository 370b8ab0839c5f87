"""What `cli.py` and the public functions call. It imports nothing, so that `--help` is quick."""

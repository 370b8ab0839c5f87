"""The canonical Paddle program: all that `ops` and `reference` share."""

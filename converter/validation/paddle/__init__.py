"""Running the source in the user's Paddle."""

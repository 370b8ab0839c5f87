"""Take the tests' cases and the benchmark models through a provider. See `__main__.py`."""

"""Import the modules of a package that register things."""

import importlib
import pkgutil


def import_families(package: str) -> None:
    """Import each module of a package, for what it registers."""
    for module in pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}."):
        importlib.import_module(module.name)

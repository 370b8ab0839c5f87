"""All that a plugin file may use. `docs/plugins.md` has an example."""

from paddleops.converter.dtypes import Array
from paddleops.converter.errors import require
from paddleops.converter.graph import Value, cast, constant, op
from paddleops.converter.plugins.files import computes, lowers

__all__ = ["Array", "Value", "cast", "computes", "constant", "lowers", "op", "require"]

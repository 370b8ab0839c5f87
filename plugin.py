"""All that a plugin file may use. `docs/plugins.md` has an example."""

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.plugins.loading import computes, lowers
from paddleops.converter.toolkit import Value, cast, constant, op

__all__ = ["Array", "Value", "cast", "computes", "constant", "lowers", "op", "require"]

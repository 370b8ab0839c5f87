"""Write `ops.md` from the registry: `uv run python docs/write_ops.py`."""

from pathlib import Path

from paddleops.converter.ops import Lowering
from paddleops.converter.support import supported_ops

PAGE = Path(__file__).with_name("ops.md")
_INTRODUCTION = """\
# Supported ops

Each op stands under its Paddle 3 name, where it has one; its in-place twin (`relu_`) is supported
too. [Limits](limits.md) says what is refused. `docs/write_ops.py` writes this page.

| Op | In Paddle 1.x, 2.x and `program.json` |
|---|---|
"""


def page() -> str:
    ops = supported_ops(Lowering.registry).items()
    rows = [f"| `{op}` | {', '.join(f'`{name}`' for name in old)} |\n" for op, old in ops]
    return _INTRODUCTION + "".join(rows)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")

"""An earlier commit of paddleops, from the repository's history, for rows that measure a gain."""

import sys
from pathlib import Path

from peers import Peers, run

COMMIT = "8f33f84"
_REPOSITORY = Path(__file__).parent.parent
_CONVERT = """
import sys
sys.path.insert(0, sys.argv[1])
import paddleops
paddleops.convert(*sys.argv[2:])
"""


def baseline_file(peers: Peers, source: Path) -> Path:
    """The model as that commit converts it."""

    def check_out(folder: Path) -> None:
        archive = folder / "source.tar"
        run("git", "-C", _REPOSITORY, "archive", "--prefix=paddleops/", "-o", archive, COMMIT)
        run("tar", "-xf", archive, "-C", folder)

    def convert(folder: Path) -> None:
        checkout = peers.cached(f"paddleops-{COMMIT}", check_out)
        run(sys.executable, "-c", _CONVERT, checkout, source, folder / "model.onnx")

    return peers.cached(f"{source.name}.{COMMIT}", convert) / "model.onnx"

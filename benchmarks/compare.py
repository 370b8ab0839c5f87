"""Measure paddleops against Paddle and Paddle2ONNX, and rewrite docs/benchmarks.md's results.

With no ROWS, all are run. It needs `uv`.
"""

from pathlib import Path

import click

import report
from peers import ENVIRONMENTS, Peers
from rows import all_rows

ROWS = all_rows()
FOLDER = click.Path(file_okay=False, resolve_path=True, path_type=Path)


@click.command(help=__doc__, epilog=f"The rows: {', '.join(ROWS)}.")
@click.argument("names", nargs=-1, type=click.Choice(list(ROWS)), metavar="[ROWS]...")
@click.option(
    "--work",
    type=FOLDER,
    default=Path.home() / ".cache" / "paddleops-benchmarks",
    show_default=True,
    help="Where models and environments are kept between runs.",
)
@click.option(
    "--envs",
    type=FOLDER,
    help=f"A folder of environments named {', '.join(ENVIRONMENTS)}. Missing ones are made there.",
)
@click.option("--publish/--no-publish", default=True, help="Whether to save the results in docs/.")
def main(names: tuple[str, ...], work: Path, envs: Path | None, publish: bool) -> None:
    peers = Peers(work, envs or work / "envs")
    for name in names or ROWS:
        row, ratios = ROWS[name], []
        print(f"\n{row.title}, against {row.against}", flush=True)
        for ratio in row.measure(peers):
            print("  {:44} {:>9} {:>30}  {:>6}x".format(*report.cells(ratio)), flush=True)
            ratios.append(ratio)
        if publish and row.is_published:
            report.publish(ROWS, name, ratios)


if __name__ == "__main__":
    main()

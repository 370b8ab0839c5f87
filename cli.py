"""The commands. Each calls the public API and prints."""

from pathlib import Path

import click

import paddleops


@click.group()
def main() -> None:
    """Convert PaddlePaddle models to ONNX without Paddle, and check the result."""


@main.command()
@click.argument("source", type=click.Path(path_type=Path))
@click.argument("output", type=click.Path(path_type=Path))
@click.option("--portable", is_flag=True, help="Use standard operators only.")
def convert(source: Path, output: Path, portable: bool) -> None:
    """Convert SOURCE, a Paddle model's file or folder, to the ONNX file OUTPUT."""
    try:
        paddleops.convert(source, output, portable=portable)
    except paddleops.Error as error:
        raise click.ClickException(str(error)) from error

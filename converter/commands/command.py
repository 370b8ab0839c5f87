"""What every command shares: how it reports notes and errors, and how its help is laid out."""

import io
import logging
import sys
from collections.abc import Mapping
from typing import Any

import click

from paddleops.converter.base.errors import Error, print_traceback, reporting_bugs


class Command(click.Command):
    """`sections` has the flags under each heading of `--help`. The rest come last."""

    def __init__(self, *args: Any, sections: Mapping[str, str] | None = None, **kwargs: Any):
        super().__init__(*args, **kwargs)
        self._sections = {title: flags.split() for title, flags in (sections or {}).items()}

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = (x for x in self.get_params(ctx) if isinstance(x, click.Option))
        rows = {x.opts[0]: row for x in options if (row := x.get_help_record(ctx))}
        sections = {
            title: [rows.pop(flag) for flag in flags if flag in rows]
            for title, flags in self._sections.items()
        }
        sections["Other options" if sections else "Options"] = list(rows.values())
        for title, section in sections.items():
            with formatter.section(title):
                formatter.write_dl(section)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        _write_examples(self.epilog, formatter)

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # as Python's stderr does
        notes = logging.StreamHandler()
        notes.setFormatter(logging.Formatter("Note: %(message)s"))
        logging.getLogger("paddleops").addHandler(notes)
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise  # click ends the command as each of these calls for
        except Exception as error:
            print_traceback(error)
            raise click.ClickException(_message_for(error)) from error
        finally:
            logging.getLogger("paddleops").removeHandler(notes)


class Group(click.Group):
    command_class = Command

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        _write_examples(self.epilog, formatter)


def _write_examples(epilog: str | None, formatter: click.HelpFormatter) -> None:
    """An epilog is a command a line. None is wrapped, so that each can be copied."""
    if epilog:
        with formatter.section("Examples"):
            for line in epilog.strip().splitlines():
                formatter.write(f"  {line}\n")


def _message_for(error: Exception) -> str:
    try:
        with reporting_bugs():
            raise error
    except Error as refusal:
        return str(refusal)

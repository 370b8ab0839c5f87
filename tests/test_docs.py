"""The docs are current: examples run, links lead somewhere, and the table of ops is whole.

An example that needs more than a clone follows a comment, `<!-- needs: what -->`, and is not run.
"""

import re
import runpy
import shlex
import shutil

import pytest
from click.testing import CliRunner

from paddleops.cli import main
from support.programs import MODELS, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"(<!-- needs: .*? -->\s*)?^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def run_commands(text):
    for line in text.replace("\\\n", " ").splitlines():
        program, *arguments = shlex.split(line.removeprefix("uv run "), comments=True) or [""]
        if program.startswith("paddleops"):
            command = ["convert"] * (program == "paddleops-convert") + arguments
            result = CliRunner().invoke(main, command, catch_exceptions=False)
            assert result.exit_code == 0, result.output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(MODELS, tmp_path / "models")
    monkeypatch.chdir(tmp_path)
    names = {}
    for needs, language, text in EXAMPLE.findall(page.read_text("utf-8")):
        if needs:
            continue
        if language == "python":
            exec(text, names)
        elif language == "sh":
            run_commands(text)
        elif language == "json":
            (tmp_path / "program.json").write_text(text)
            run_commands("paddleops validate program.json")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


def test_the_table_of_ops_is_current():
    script = runpy.run_path(str(ROOT / "docs" / "write_ops.py"))
    assert script["PAGE"].read_text("utf-8") == script["page"]()

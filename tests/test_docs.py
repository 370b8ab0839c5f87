"""The docs are current: examples run, links and paths exist, and the table of ops is whole.

An example that needs more than a clone follows a comment, `<!-- needs: what -->`, and is not run.
"""

import re
import runpy
import shlex
import shutil
from importlib.util import find_spec

import pytest
from click.testing import CliRunner

from paddleops.cli import main
from support.programs import MODELS, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
ALL_PAGES = sorted({*PAGES, *ROOT.glob("*.md")})
# A path from the repository's root. It ends before any wildcard or placeholder.
PATH = re.compile(
    r"(?<![\w./-])(?:benchmarks|converter|custom_ops|docs|models|tests|\.ci)/[\w./-]*"
)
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
            if "session_options" in text and not find_spec("onnxruntime_extensions"):
                pytest.skip("onnxruntime-extensions is missing")
            exec(text, names)
        elif language == "sh":
            run_commands(text)
        elif language == "json":
            (tmp_path / "program.json").write_text(text)
            run_commands("paddleops validate program.json")


def prose(page):
    return EXAMPLE.sub("", page.read_text("utf-8"))


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", ALL_PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    links = re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page))
    assert [link for link in links if not leads_somewhere(page, link)] == []


@pytest.mark.parametrize("page", ALL_PAGES, ids=lambda page: page.name)
def test_paths_exist(page):
    text = EXAMPLE.sub(lambda example: "" if example[1] else example[0], page.read_text("utf-8"))
    paths = [path.rstrip(".") for path in PATH.findall(text)]
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


def test_the_table_of_ops_is_current():
    script = runpy.run_path(str(ROOT / "docs" / "write_ops.py"))
    assert script["PAGE"].read_text("utf-8") == script["page"]()

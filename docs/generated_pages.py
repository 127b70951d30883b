"""MkDocs hooks that make the pages which have no file in docs/."""

import posixpath
import re
import subprocess
import sys
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

import solitaire_gym

ROOT = Path(__file__).parents[1]
_LINK_OUT_OF_DOCS = re.compile(r"(?<=\]\()\.\./([^)#]+)")
# Users meet these through `gym.make` and as results, and need not import them.
_UNNAMED = (
    "envs.runtime.options.EnvOptions",
    "envs.single.SolitaireEnv",
    "envs.vector.SolitaireVectorEnv",
    "envs.observations.cards.MovedCards",
    "agents.solver.search.Solution",
    "agents.hints.Hint",
    "training.self_play.samples.SelfPlaySamples",
)


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Add the home page, the reference, and a page for each source file that a link leads to."""
    pages = {"index.md": _home(), "python.md": _python(), "commands.md": _commands()}
    texts = [*pages.values(), *(file.content_string for file in files.documentation_pages())]
    for path in {path for text in texts for path in _LINK_OUT_OF_DOCS.findall(text)}:
        pages[_source_page(path)] = _listing(path)
    for name, text in pages.items():
        files.append(File.generated(config, name, content=text))
    return files


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    """Point each link that leaves docs/ to the page that shows its target."""
    return _LINK_OUT_OF_DOCS.sub(lambda link: _source_page(link[1]), markdown)


def _home() -> str:
    """The README, with its links as seen from docs/."""
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    return re.sub(
        r"(?<=\]\()[^):#]+(?=[)#])", lambda link: posixpath.relpath(link[0], "docs"), readme
    )


def _python() -> str:
    names = (*solitaire_gym.__all__, *_UNNAMED)
    return "\n\n".join(["# Python", *(f"::: solitaire_gym.{name}" for name in names)])


def _commands() -> str:
    command = ["typer", "solitaire_gym.cli", "utils", "docs", "--name", "solitaire-gym"]
    return subprocess.check_output([sys.executable, "-m", *command], text=True, cwd=ROOT)


def _source_page(path: str) -> str:
    return f"source/{path.rstrip('/')}.md"


def _listing(path: str) -> str:
    """A file, or each file of a folder, as a block of code."""
    target = ROOT / path
    shown = sorted(target.glob("[!_.]*.*")) if target.is_dir() else [target]
    blocks = (
        f"## {file.name}\n\n````{file.suffix[1:]}\n{file.read_text(encoding='utf-8')}````"
        for file in shown
    )
    return "\n\n".join([f"# {path}", *blocks])

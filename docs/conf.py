"""Sphinx settings. The site's source is the project's root, so notebooks keep their links."""

import json
from pathlib import Path
from typing import Any

project = html_title = "Choosing variables in linear regression"
author = "The lecturekit authors"
copyright = "2027, The lecturekit authors"
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]

with_solutions = "solutions" in tags  # noqa: F821 (Sphinx supplies it, from -t solutions)
root_doc = "docs/index"
include_patterns = ["docs/*.md", "lectures/*.ipynb", "exercises/*.ipynb"]
if with_solutions:
    include_patterns.append("solutions/*.ipynb")

nb_execution_mode = "off"  # the tests vouch for the stored outputs
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
autodoc_typehints = "none"
autodoc_member_order = "bysource"
default_role = "code"
napoleon_use_ivar = True

html_theme = "sphinx_book_theme"
html_theme_options = {
    "use_download_button": True,
    "home_page_in_toc": True,
    "navbar_persistent": [],
}
html_context = {"default_mode": "light"}
html_extra_path = ["site"]
html_static_path = ["site.css"]
html_css_files = ["site.css"]
html_sourcelink_suffix = ""


def list_solutions(app: Any, name: str, source: list[str]) -> None:
    """The front page marks the place, since Sphinx warns of a contents list that is empty."""
    if name == root_doc and with_solutions:
        contents = "```{toctree}\n:caption: Solutions\n:glob:\n:hidden:\n\n../solutions/*\n```"
        source[0] = source[0].replace("% solutions", contents)


def adapt_notebook(app: Any, name: str, source: list[str]) -> None:
    """A web page cannot run a slider, and should fold a check as JupyterLab does."""
    if name.startswith("docs/"):
        return
    notebook = json.loads(source[0])
    for cell in notebook["cells"]:
        metadata = cell["metadata"]
        if "slider" in metadata.get("tags", ()):
            note = "The slider appears when you run this notebook."
            cell["outputs"] = [{"output_type": "stream", "name": "stdout", "text": note}]
        if metadata.get("jupyter", {}).get("source_hidden"):
            metadata.setdefault("tags", []).append("hide-input")
            if name.startswith(("exercises/", "solutions/")):
                metadata["mystnb"] = {"code_prompt_show": "Show the check"}
    source[0] = json.dumps(notebook)


def setup(app: Any) -> None:
    if not with_solutions and Path(app.outdir, "solutions").exists():
        raise SystemExit(f"{app.outdir} still holds solutions. Delete it, or build elsewhere.")
    app.connect("source-read", list_solutions)
    app.connect("source-read", adapt_notebook)

"""A student opens a lecture in JupyterLab, runs it, moves a slider, and sees the figure change."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

playwright = pytest.importorskip("playwright.sync_api")
CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs chromium on the PATH")
LECTURE = Path(__file__).parents[1] / "lectures" / "08-penalties-and-priors.ipynb"
MINUTES = 60_000


@pytest.fixture
def address(tmp_path):
    """A JupyterLab of its own on this machine, serving a copy of the lecture."""
    shutil.copy(LECTURE, tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port, token = probe.getsockname()[1], secrets.token_hex()
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"),
        f"--IdentityProvider.token={token}",
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    private = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "RUNTIME")}
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | private) as server:
        try:
            for _ in range(600):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/lab/tree/{LECTURE.name}?token={token}"
        finally:
            server.terminate()


def test_moving_a_slider_redraws_its_figure(address):
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=CHROMIUM).new_page()
        page.set_default_timeout(3 * MINUTES)
        page.goto(address)
        panel = "window.jupyterapp?.shell.currentWidget"
        page.wait_for_function(f"{panel}?.sessionContext?.session?.kernel?.status === 'idle'")
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        # JupyterLab draws only the cells in view.
        page.evaluate(f"""() => {{
            const notebook = {panel}.content;
            const isSlider = cell => cell.model.getMetadata('tags')?.includes('slider');
            return notebook.scrollToItem(notebook.widgets.findIndex(isSlider), 'start');
        }}""")
        widget = page.locator(".widget-interact").first
        before = widget.locator("img").get_attribute("src")
        widget.locator(".noUi-handle").first.press("ArrowRight")
        playwright.expect(widget.locator("img")).not_to_have_attribute(
            "src", before, timeout=MINUTES
        )
        assert widget.locator("img").get_attribute("src").startswith("data:image/png")
        assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0

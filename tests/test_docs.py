"""The code in the README and the manual runs, and their links lead somewhere.

A page's `python` blocks run as one script, which its `sh` blocks can load as `my_pass.py`.
`console` blocks install things, take long or need a cluster: only their local `nestpass-opt`
commands are run.
"""

import os
import re
import shlex
import shutil
import sys
from importlib.util import find_spec

import pytest
from support import ROOT, nestpass_opt, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
ADDRESS = re.compile(r"://|\b\d+(\.\d+){3}\b|--scheduler|scheduler=")
pages = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


@pages
def test_the_code_runs(page, tmp_path):
    code = "".join(blocks(page, "python") + blocks(page, "sh"))
    assert not ADDRESS.search(code), "code that names a host belongs in a `console` block"
    if page.stem == "xdsl":
        pytest.importorskip("xdsl")
    if page.stem == "models" and find_spec("jax") is None:
        pytest.skip("JAX is not installed")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "my_pass.py").write_text("\n".join(blocks(page, "python")), "utf-8")
    path = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    shells = [["bash", "-eo", "pipefail", "-c", each] for each in blocks(page, "sh")]
    for command in [[sys.executable, "my_pass.py"], *shells]:
        result = run(command, cwd=tmp_path, env=os.environ | {"PATH": path})
        assert result.returncode == 0, f"{command[-1]}\n{result.stderr}"


def test_the_local_commands_of_console_blocks_run(tmp_path):
    text = "".join(block for page in PAGES for block in blocks(page, "console"))
    text = text.replace("\\\n", "")  # join continued lines
    commands = [each for each in re.findall(r"nestpass-opt (.*)", text) if not ADDRESS.search(each)]
    if not shutil.which("mlir-opt-22"):
        commands = [each for each in commands if "--native" not in each]
    assert commands
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for name in ["examples/input.mlir", "a.mlir", "lib/b.mlir", "kernels/x/d.mlir"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / "examples" / "input.mlir", tmp_path / name)
    for command in commands:
        result = nestpass_opt(*shlex.split(command, comments=True), cwd=tmp_path)
        assert result.returncode == 0, f"{command}\n{result.stderr}"


def headings(page):
    titles = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pages
def test_links_lead_to_files_and_headings(page):
    for file, heading in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        assert not heading or heading in headings(target), f"{file}#{heading}"

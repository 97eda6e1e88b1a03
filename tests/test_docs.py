"""The code in the README and the manual runs, and their links lead somewhere.

A page's `python` blocks run as one script, which its `sh` blocks can load as `my_pass.py`.
`console` blocks install things, take long or need a cluster, and are not run.
"""

import os
import re
import shutil
import sys

import pytest
from support import ROOT, run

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
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "my_pass.py").write_text("\n".join(blocks(page, "python")), "utf-8")
    path = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    shells = [["bash", "-eo", "pipefail", "-c", each] for each in blocks(page, "sh")]
    for command in [[sys.executable, "my_pass.py"], *shells]:
        result = run(command, cwd=tmp_path, env=os.environ | {"PATH": path})
        assert result.returncode == 0, f"{command[-1]}\n{result.stderr}"


@pages
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", page.read_text("utf-8"))
    assert [each for each in targets if not (page.parent / each).exists()] == []

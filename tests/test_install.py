"""What the install does when compiling fails. Stand-ins for mypyc make that quick."""

import os
import shutil
import sys
import tarfile
import zipfile

import pytest
from support import ROOT, run

pytest.importorskip("setuptools")

TYPE_ERROR = "import sys\ndef mypycify(*paths, **options):\n    sys.exit(1)\n"
CRASH = "def mypycify(*paths, **options):\n    raise AssertionError('inside mypyc')\n"
HALF_BUILT = """
from setuptools import Extension
def mypycify(*paths, **options):
    open("good.c", "w").write("int good;")
    open("bad.c", "w").write("this is not C")
    return [Extension("nestpass.good", ["good.c"]), Extension("nestpass.bad", ["bad.c"])]
"""
# The real mypy, on what mypyc would be given.
TYPE_CHECK = """
import sys
from mypy import api
def mypycify(words, **options):
    said, _, status = api.run(words)
    print(said, file=sys.stderr)
    return sys.exit(status) if status else []
"""


def build(folder, mypyc, *words, **variables):
    for name in ["package", "ir", "instrument", "engine", "passes", "cli", "fake/mypyc"]:
        (folder / name).mkdir(parents=True, exist_ok=True)
        (folder / name / "__init__.py").touch()
    (folder / "fake" / "mypyc" / "build.py").write_text(mypyc)
    shutil.copy(ROOT / "setup.py", folder)
    env = os.environ | {"PYTHONPATH": str(folder / "fake"), "NESTPASS_COMPILE": ""} | variables
    command = [sys.executable, "setup.py", *(words or ["build_ext", "--build-lib=out"])]
    return run(command, cwd=folder, env=env, start_new_session=True)  # with no terminal to warn


@pytest.mark.parametrize("mypyc", [TYPE_ERROR, CRASH, HALF_BUILT], ids=["types", "crash", "c"])
def test_a_failure_to_compile_leaves_an_interpreted_install(mypyc, tmp_path):
    result = build(tmp_path, mypyc)
    assert result.returncode == 0, result.stderr
    assert "nestpass will run interpreted" in result.stderr
    assert [path for path in tmp_path.glob("out/**/*") if path.is_file()] == []


@pytest.mark.parametrize("variables", [{}, {"CC": "false"}])
def test_compiling_can_be_demanded(variables, tmp_path):
    result = build(tmp_path, TYPE_ERROR, NESTPASS_COMPILE="1", **variables)
    assert result.returncode == 1
    assert "NESTPASS_COMPILE=1, but compiling failed" in result.stderr


def test_a_type_error_in_an_interpreted_module_does_not_stop_the_compiler(tmp_path):
    """Python 3.15's stubs find fault with how plugins are loaded, for one."""
    pytest.importorskip("mypy")
    (tmp_path / "ir").mkdir()
    (tmp_path / "ir" / "traits.py").write_text("from . import stays_interpreted\n")
    (tmp_path / "ir" / "stays_interpreted.py").write_text("number: int = 'one'\n")
    result = build(tmp_path, TYPE_CHECK, NESTPASS_COMPILE="1")
    assert "Success" in result.stderr or "no working C compiler" in result.stderr, result.stderr


def test_a_wheel_is_compiled_once(tmp_path):
    counting = "def mypycify(*paths, **options):\n    print('compiling now')\n    return []\n"
    result = build(tmp_path, counting, "bdist_wheel")
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("compiling now") == ("no working C compiler" not in result.stderr)


def test_the_sdist_is_whole_and_gives_a_wheel_for_any_platform(tmp_path):
    ignored = shutil.ignore_patterns(".*", "build", "dist", "*.egg-info", "__pycache__")
    shutil.copytree(ROOT, tmp_path / "clone", ignore=ignored)
    env = os.environ | {"NESTPASS_COMPILE": "0"}

    def make(kind, folder):
        script = f"from setuptools import build_meta; print(build_meta.build_{kind}('..'))"
        said = run([sys.executable, "-c", script], cwd=folder, env=env).stdout
        return tmp_path / said.split()[-1]

    with tarfile.open(make("sdist", tmp_path / "clone")) as sdist:
        sdist.extractall(tmp_path, filter="data")
    (unpacked,) = [each for each in tmp_path.glob("nestpass-*") if each.is_dir()]
    for name in ("docs/cache.md", "examples/input.mlir", "tests/lit", "CHANGELOG.md"):
        assert (unpacked / name).exists()
    wheel = make("wheel", unpacked)
    assert wheel.name.endswith("-py3-none-any.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert "nestpass/ir/core/context.py" in names
    assert any(name.endswith("/NOTICE") for name in names)

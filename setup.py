"""Installs the top-level folders under `nestpass`, and compiles the hot modules where it can.

If compiling fails for any reason, the install is interpreted, unless `NESTPASS_COMPILE=1` demands
it. `NESTPASS_COMPILE=0` skips the compiler, and an editable install is always interpreted.
`python setup.py stage` only lays the sources out as one package, for mypy.
"""

from __future__ import annotations

import os
import runpy
import shutil
import sys
import tempfile
from contextlib import suppress
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

from setuptools import Distribution, Extension, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_ext import build_ext
from setuptools.errors import CCompilerError, ExecError, PlatformError

FOLDERS = ["ir", "instrument", "engine", "passes", "cli"]
STAGE = Path("build", "stage")

# Left out: what users subclass, what needs its annotations or docstrings at run time, and what
# runs too seldom to repay the time that compiling takes.
COMPILED = """
    ir/attributes/*.py ir/core/*.py ir/body/*.py ir/text/*.py ir/verify/*.py
    ir/borders.py ir/builder.py ir/cloning.py ir/data_layout.py ir/dominance.py
    ir/limits.py ir/symbols.py ir/traits.py ir/declare/definition.py
    ir/bytecode/digests.py ir/bytecode/encoder.py ir/bytecode/linker.py ir/bytecode/reader.py
    ir/bytecode/varints.py ir/bytecode/writer.py
    ir/outline/excerpts.py ir/outline/fragments.py ir/outline/names.py ir/outline/reader.py
    ir/dialects/shared.py ir/dialects/func.py ir/dialects/signatures.py
    ir/dialects/scf/loops.py
    ir/dialects/affine/operands.py ir/dialects/linalg/structured.py ir/dialects/linalg/generic.py
    ir/dialects/llvm/calls.py ir/dialects/llvm/symbols.py ir/dialects/llvm/types.py
    engine/runner/anchor.py engine/runner/join.py engine/runner/recording.py engine/runner/runner.py
    engine/runner/stage.py engine/runner/state.py engine/runner/task.py engine/stages/adaptor.py
    engine/stages/crossing.py engine/stages/python_pass.py engine/stages/spread.py
    engine/jobs/results.py engine/analyses/manager.py engine/executors/schedule.py
    engine/cache/keys.py engine/cache/entries.py engine/cache/memo.py
    engine/conversion/bridges.py engine/conversion/casts.py engine/conversion/driver.py
    engine/conversion/folding.py engine/conversion/renaming.py engine/conversion/rewriter.py
    engine/conversion/target.py engine/conversion/types.py
    engine/rewriting/*.py passes/cse/eliminator.py
    engine/analyses/dataflow/forward_search.py passes/sccp/facts.py passes/sccp/replacing.py
    passes/canonicalize/numbers.py passes/canonicalize/matching.py
    passes/canonicalize/predicates.py passes/canonicalize/arith/integer_*.py
    passes/canonicalize/arith/comparisons.py passes/canonicalize/scf/slots.py
    passes/canonicalize/scf/loops.py passes/canonicalize/memref/casts.py
""".split()
INTERPRETED = [
    "__init__.py",
    "options.py",
    "actions.py",
    "named.py",
    "metadata.py",
    "strides.py",
    "parameter_format.py",
    "attribute_view.py",
    "encoding.py",
    "copies.py",
    "format.py",
    "format_tree.py",
    "block_merging.py",
]
# Each mypy and each Python has its own idea of the standard library's types. That must not stop
# the compiler where it is only a warning, or concerns a module that stays interpreted.
MYPY_OPTIONS = """
    --explicit-package-bases --ignore-missing-imports --follow-imports=silent
    --no-warn-return-any --no-warn-unused-ignores --no-warn-redundant-casts
""".split()
# mypyc writes one large C file. Each of these is used if the compiler knows it.
QUICKER = [
    "-flto=auto",  # spreads the work on it over the cores
    "-Wno-misleading-indentation",  # the search for that would take half of the time
    "--param=ggc-min-heapsize=524288",  # the compiler collects its garbage less often
    "-fno-schedule-insns2",  # a processor reorders instructions by itself
    "-fno-plt",  # calls the interpreter with no jump between
]


def stage() -> Path:
    """Copy the sources under one `nestpass` folder, as mypy and mypyc need them."""
    package = STAGE / "nestpass"
    shutil.rmtree(package, ignore_errors=True)
    ignored = shutil.ignore_patterns("__pycache__", "*.so")
    shutil.copytree("package", package, ignore=ignored)
    for folder in FOLDERS:
        shutil.copytree(folder, package / folder, ignore=ignored)
    return package


def announce(warning: str) -> None:
    """Installers hide what a successful build prints, so this also goes to the terminal."""
    print(f"warning: {warning}", file=sys.stderr)
    if not sys.stderr.isatty() and os.name == "posix":
        with suppress(OSError), open("/dev/tty", "w") as terminal:
            print(f"\nwarning: {warning}", file=terminal)


class Compile(build_ext):
    """Runs mypyc only when a wheel is really built, and only if C can be compiled here."""

    def run(self) -> None:
        self._remove_extensions()  # an earlier build's would hide today's sources
        choice = os.environ.get("NESTPASS_COMPILE")
        if self.editable_mode or choice == "0":
            return
        try:
            self._compile()
        except (Exception, SystemExit) as error:  # mypyc prints its errors, and exits
            reason = "mypyc reported errors" if isinstance(error, SystemExit) else error
            if choice == "1":
                raise ExecError(f"NESTPASS_COMPILE=1, but compiling failed: {reason}") from error
            self._remove_extensions()  # some may have been built, and they need the others
            announce(f"nestpass will run interpreted, and slower, as compiling failed: {reason}")

    def _remove_extensions(self) -> None:
        for suffix in EXTENSION_SUFFIXES:
            for built in list(Path(self.build_lib, "nestpass").rglob("*" + suffix)):
                built.unlink()

    def _compile(self) -> None:
        if not self._can_compile([]):
            raise PlatformError("there is no working C compiler")
        from mypyc.build import mypycify

        package = stage()
        found = {path for pattern in COMPILED for path in package.glob(pattern)}
        paths = sorted(str(path) for path in found if path.name not in INTERPRETED)
        os.environ["MYPYPATH"] = str(STAGE)
        extensions = mypycify(
            [*MYPY_OPTIONS, *paths],
            opt_level="2",
            debug_level="0",
            group_name="nestpass.native",
        )
        for path in [Path(each) for extension in extensions for each in extension.sources]:
            if path.name.startswith("__native"):  # the C of all modules, without their docstrings
                runpy.run_path("tools/docstrings.py")["add_docstrings"](path, STAGE)
        flags = [flag for flag in QUICKER if self._can_compile([flag])]
        for extension in extensions:
            if flags and extension.name.endswith("__mypyc"):
                extension.extra_compile_args = [*extension.extra_compile_args, *flags]
                extension.extra_link_args = [*extension.extra_link_args, "-O2", "-g0", *flags]
        self._build(extensions, self.build_lib)

    def _build(self, extensions: list[Extension], target: str) -> None:
        command = build_ext(Distribution({"ext_modules": extensions}))
        command.build_lib, command.build_temp = target, self.build_temp
        command.parallel = True
        command.ensure_finalized()
        command.run()

    def _can_compile(self, flags: list[str]) -> bool:
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "probe.c")
            source.write_text(
                "#include <Python.h>\nPyMODINIT_FUNC PyInit_probe(void) {return 0;}\n"
            )
            try:
                probe = Extension(
                    "probe", [str(source)], extra_compile_args=flags, extra_link_args=flags
                )
                self._build([probe], folder)
            except (CCompilerError, ExecError, PlatformError, OSError):
                return False
        return True


class MaybeCompiled(Distribution):
    is_compiled = True  # until the build has shown otherwise

    def has_ext_modules(self) -> bool:
        return self.is_compiled


class Wheel(bdist_wheel):
    """A wheel with nothing compiled in it is tagged for any Python and platform."""

    def run(self) -> None:
        self.run_command("build")
        built = Path(self.get_finalized_command("build").build_lib)
        is_compiled = any(any(built.rglob("*" + suffix)) for suffix in EXTENSION_SUFFIXES)
        self.distribution.is_compiled, self.root_is_pure = is_compiled, not is_compiled
        self.skip_build = True  # or it would all be compiled again
        super().run()


if sys.argv[1:] == ["stage"]:
    stage()
else:
    inits = [path for folder in FOLDERS for path in Path(folder).rglob("__init__.py")]
    setup(
        packages=["nestpass", *(".".join(("nestpass", *path.parent.parts)) for path in inits)],
        package_dir={"nestpass": "package"} | {f"nestpass.{name}": name for name in FOLDERS},
        package_data={
            "nestpass": ["py.typed"],
            "nestpass.ir.dialects": ["tables/*.json"],
            "nestpass.ir.ops": ["*.pyi"],
        },
        distclass=MaybeCompiled,
        cmdclass={"build_ext": Compile, "bdist_wheel": Wheel},
    )

"""Make the inputs of the real workloads from public packages. Those that exist are kept."""

from __future__ import annotations

import argparse
import re
import sys
from collections.abc import Callable
from functools import wraps
from itertools import count
from pathlib import Path

from inputs import LOCATIONS, Input
from measure import Missing, run
from workspace import FOLDER, HERE, Workspace, find_tool, require_packages

Recipe = Callable[[Workspace, Path], None]

_ALL: list[Input] = []
_INCLUDE = Path("/usr/include")
_STB_LIBRARIES = ["image", "image_write", "image_resize", "truetype"]


def _kept_as(name: str) -> Callable[[Recipe], Input]:
    """Turn a function that writes a file into an input that is made once."""

    def decorate(write: Recipe) -> Input:
        @wraps(write)
        def make(at: Workspace) -> Path:
            path = at.folder / "real" / name
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                unfinished = path.with_name(f"{name}.part")
                write(at, unfinished)
                unfinished.replace(path)
            return path

        _ALL.append(make)
        return make

    return decorate


def _header(name: str, package: str) -> Path:
    if not (_INCLUDE / name).exists():
        raise Missing(f"{name} is not installed (Debian's {package} has it)")
    return _INCLUDE / name


def _compile(path: Path, *arguments: str | Path, locations: bool = False) -> None:
    llvm_ir = run([find_tool("clang"), "-S", "-emit-llvm", *arguments, "-o", "-"]).stdout
    flags = [LOCATIONS] if locations else []
    run([find_tool("mlir-translate"), "--import-llvm", *flags, "-o", path], llvm_ir)


def _stb_arguments() -> list[str | Path]:
    """Clang's arguments for five libraries as one translation unit."""
    arguments: list[str | Path] = []
    for name in _STB_LIBRARIES:
        header = _header(f"stb/stb_{name}.h", "libstb-dev")
        arguments += [f"-DSTB_{name.upper()}_IMPLEMENTATION", "-include", header]
    # This header needs no macro, and comes last because it defines short names such as `L`.
    return [*arguments, "-xc", _header("stb/stb_vorbis.h", "libstb-dev")]


@_kept_as("c.mlir")
def c(at: Workspace, path: Path) -> None:
    _compile(path, "-O0", "-Xclang", "-disable-O0-optnone", *_stb_arguments())


@_kept_as("c-debug.mlir")
def c_debug(at: Workspace, path: Path) -> None:
    _compile(path, "-O1", "-g", *_stb_arguments(), locations=True)


@_kept_as("cxx.mlir")
def cxx(at: Workspace, path: Path) -> None:
    _header("nlohmann/json.hpp", "nlohmann-json3-dev")
    _compile(path, "-O0", "-Xclang", "-disable-O0-optnone", HERE / "json_search.cpp")


def _output_of(script: str, *arguments: str) -> str:
    return run([sys.executable, HERE / script, *arguments]).stdout


@_kept_as("gpu.mlir")
def gpu(at: Workspace, path: Path) -> None:
    path.write_text(_output_of("gpu_kernels.py"))


@_kept_as("minilm.mlir")
def minilm(at: Workspace, path: Path) -> None:
    require_packages("jax")
    path.write_text(_output_of("minilm.py"))


def _resnet(form: str) -> str:
    require_packages("torch", "torch_mlir")
    return _output_of("resnet.py", form)


@_kept_as("resnet-linalg.mlir")
def resnet_linalg(at: Workspace, path: Path) -> None:
    path.write_text(_resnet("linalg-on-tensors"))


@_kept_as("resnet-linalg.mlirbc")
def resnet_linalg_bytecode(at: Workspace, path: Path) -> None:
    run([find_tool("mlir-opt"), resnet_linalg(at), "--emit-bytecode", "-o", path])


@_kept_as("resnet-torch.mlirbc")
def resnet_torch_bytecode(at: Workspace, path: Path) -> None:
    run([find_tool("torch-mlir-opt"), "--emit-bytecode", "-o", path], _resnet("torch"))


def _without_weights(model: str) -> str:
    """Each weight becomes a resource of its own that has no data, so that no two are equal."""
    operations, numbers = model.partition("{-#")[0], count()
    return re.sub(r'dense<"0x\w+">', lambda _: f"dense_resource<w{next(numbers)}>", operations)


def _repeated(model: str, copies: int) -> str:
    """The model without its weights, with its one function there many times."""

    def repeat(function: re.Match[str]) -> str:
        return "".join(function[0].replace("@main", f"@copy{n}", 1) for n in range(copies))

    return re.sub(r"(?ms)^  func\.func @main.*?^  }\n", repeat, _without_weights(model))


@_kept_as("resnet-linalg-60.mlir")
def linalg_60(at: Workspace, path: Path) -> None:
    path.write_text(_repeated(resnet_linalg(at).read_text(), 60))


@_kept_as("resnet-linalg-8.mlir")
def linalg_8(at: Workspace, path: Path) -> None:
    path.write_text(_repeated(resnet_linalg(at).read_text(), 8))


@_kept_as("resnet-tosa-24.mlir")
def tosa_24(at: Workspace, path: Path) -> None:
    path.write_text(_repeated(_resnet("tosa"), 24))


@_kept_as("resnet-executables.mlir")
def executables(at: Workspace, path: Path) -> None:
    """What IREE has made of the model just before it generates code for each executable."""
    flags = [
        "--iree-hal-target-device=local",
        "--iree-hal-local-target-device-backends=llvm-cpu",
        "--iree-llvmcpu-target-triple=x86_64-unknown-linux-gnu",
        "--iree-llvmcpu-target-cpu=x86-64-v3",
        "--compile-to=executable-configurations",
        "--mlir-elide-elementsattrs-if-larger=64",
        "--mlir-elide-resource-strings-if-larger=64",
    ]
    run([find_tool("iree-compile"), resnet_linalg(at), *flags, "-o", path])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=FOLDER, help="the same as for run.py")
    at, status = Workspace(parser.parse_args().folder), 0
    for make in _ALL:
        try:
            path = make(at)
            print(f"{path}: {path.stat().st_size / 1e6:.1f} MB", flush=True)
        except Missing as missing:
            print(f"cannot make {make.__name__}: {missing}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())

"""Building and loading extensions, in place of torch.utils.cpp_extension."""

import functools
import hashlib
import importlib.util
import inspect
import os
import re
import shlex
import sysconfig
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import torch
from torch.utils import cpp_extension
from torch.utils._pytree import tree_leaves

from ferry import _core
from ferry._errors import Error
from ferry.torch._operators import SEEN_BY_EXTENSION
from ferry.torch._runtime import Runtime

_HERE = Path(__file__).resolve().parent
_COMMON_HEADER = str(_HERE / "include/ferry_torch/common.h")
_TORCH_FOLDERS = ["torch/", "ATen/", "c10/"]
# With these macros, PyTorch keeps CUDA's operators from clashing with those of at::Half. A header
# brings each set back. Ferry's headers do not look at PyTorch's other such macros.
_HALF_OPERATORS = {
    "__CUDA_NO_HALF_OPERATORS__": _HERE / "include/ferry_torch/half_operators.h",
    "__CUDA_NO_HALF2_OPERATORS__": _HERE / "include/ferry_torch/half2_operators.h",
}


def _system_folders() -> list[str]:
    python = sysconfig.get_path("include", scheme="posix_prefix")
    return [str(_HERE / "include"), *cpp_extension.include_paths(), python]


def _torch_flags() -> list[str]:
    libraries = ["-lc10", "-ltorch_cpu", "-ltorch", "-ltorch_python"]
    abi = f"-D_GLIBCXX_USE_CXX11_ABI={int(torch.compiled_with_cxx11_abi())}"
    return [
        "-std=c++20",
        abi,
        "-Xcompiler",
        "-fPIC",
        f"-L{cpp_extension.TORCH_LIB_PATH}",
        *libraries,
    ]


def _words(flags: Iterable[str] | None) -> list[str]:
    """PyTorch hands its flags to a shell, so one of them may hold several."""
    return [word for flag in flags or () for word in shlex.split(flag)]


def _save(library: bytes, folder: str, name: str) -> Path:
    """Under a name of its own for each content, since a loaded library cannot be replaced."""
    path = Path(folder, f"{name}-{hashlib.sha256(library).hexdigest()[:16]}.ferry.so")
    if not path.exists():
        part = path.with_suffix(f".{os.getpid()}.part")
        part.write_bytes(library)
        part.replace(path)
    return path


def build_backend() -> Path:
    """Builds backend.cpp against the PyTorch that is installed."""
    arguments = [str(_HERE / "backend.cpp"), "-O0", *_torch_flags()]
    library = _core.build_extension(arguments, _system_folders(), "", [])
    return _save(library, cpp_extension._get_build_directory("ferry_backend", False), "backend")


def _nvcc_arguments(name: str, sources: Sequence[str], options: dict[str, Any]) -> list[str]:
    cuda_flags = _words(options["extra_cuda_cflags"])
    has_cpp = not all(source.endswith(".cu") for source in sources)
    cpp_flags = _words(options["extra_cflags"]) if has_cpp else []
    flags = [flag for flag in cuda_flags if not flag.startswith("-D__CUDA_NO_")]
    for flag in cpp_flags:
        flags += ["-Xcompiler", flag] if flag.startswith(("-f", "-m", "-W", "-g", "-p")) else [flag]
    for macro, header in _HALF_OPERATORS.items():
        flags += [f"-D{macro}", *(["-include", str(header)] if f"-U{macro}" in cuda_flags else [])]
    # PyTorch's headers need its own standard, and what was written for an older one compiles too.
    flags = [flag for flag in flags if not flag.startswith(("-U__CUDA_NO_", "-std=", "--std="))]
    own_folders = {Path(folder).resolve() for folder in _system_folders()}
    folders = [
        each
        for each in options["extra_include_paths"] or ()
        if Path(each).resolve() not in own_folders
    ]
    return [
        "--check",
        *sources,
        *(f"-I{Path(folder).resolve()}" for folder in folders),
        f"-DTORCH_EXTENSION_NAME={name}",
        "-DTORCH_API_INCLUDE_EXTENSION_H",
        *flags,
        *_torch_flags(),
        *_words(options["extra_ldflags"]),
    ]


def _lack_of(what: str) -> Error:
    return Error(
        f"{what} needs PyTorch's CUDA libraries, which Ferry cannot run on the CPU", "unsupported"
    )


def _build(arguments: list[str]) -> bytes:
    try:
        return _core.build_extension(arguments, _system_folders(), _COMMON_HEADER, _TORCH_FOLDERS)
    except Error as error:
        if header := re.search(
            r"/((?:ATen|c10)/cuda/[\w/.]+):\d+:\d+: (?:fatal )?error", str(error)
        ):
            raise _lack_of(f"<{header[1]}>") from error
        # A source that includes only a part of PyTorch may use a name that the rest has too.
        clashes = ("redefin", "ambiguous", "in namespace 'torch")
        if error.kind != "compile" or not any(words in str(error) for words in clashes):
            raise
    return _core.build_extension(arguments, _system_folders(), "", [])


def _on_device(values: object) -> list[torch.Tensor]:
    tensors = [
        each for each in tree_leaves(values) if isinstance(each, torch.Tensor) and each.is_cuda
    ]
    for tensor in tensors:
        setattr(tensor.untyped_storage(), SEEN_BY_EXTENSION, True)
    return tensors


def _checked(runtime: Runtime, function: Callable[..., object]) -> Callable[..., object]:
    """Holds the function's kernels to its tensors, and raises their faults as it returns."""

    @functools.wraps(function)
    def call(*arguments: object, **keywords: object) -> object:
        __tracebackhide__ = True
        tensors = _on_device((arguments, keywords))
        results = runtime.run_kernels(functools.partial(function, *arguments, **keywords), tensors)
        _on_device(results)
        return results

    return call


@functools.cache
def _import(runtime: Runtime, name: str, path: Path) -> ModuleType:
    # pybind11 would hand back an earlier module that had the same full name.
    specification = importlib.util.spec_from_file_location(
        f"{path.name.partition('.')[0]}.{name}", path
    )
    assert specification is not None and specification.loader is not None
    try:
        module = importlib.util.module_from_spec(specification)
    except ImportError as error:
        if symbol := re.search(r"undefined symbol: (_ZN(?:2at|3c10)4cuda\w+)", str(error)):
            raise _lack_of(torch._C._demangle(symbol[1])) from error
        raise
    specification.loader.exec_module(module)
    for attribute, function in inspect.getmembers(module, inspect.isbuiltin):
        setattr(module, attribute, _checked(runtime, function))
    return module


def stand_ins(runtime: Runtime) -> dict[object, dict[str, object]]:
    """Returns the attributes to replace. Both load and load_inline end in _jit_compile."""
    signature = inspect.signature(cpp_extension._jit_compile)

    def jit_compile(*arguments: object, **keywords: object) -> ModuleType | str:
        __tracebackhide__ = True
        options = signature.bind(*arguments, **keywords).arguments
        if options["is_standalone"]:
            raise Error(
                "an extension that is a program of its own cannot be checked here", "unsupported"
            )
        name, sources = options["name"], [os.fspath(source) for source in options["sources"]]
        library = _build(_nvcc_arguments(name, sources, options))
        path = _save(library, options["build_directory"], name)
        if options["is_python_module"]:
            return _import(runtime, name, path)
        torch.ops.load_library(str(path))
        return str(path)

    return {
        cpp_extension: {
            "_jit_compile": jit_compile,
            # With use_pch, PyTorch would precompile its headers for g++, in its own folder.
            "_check_and_build_extension_h_precompiler_headers": lambda *_, **__: None,
        }
    }

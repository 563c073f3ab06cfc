"""The wheel, installed in a fresh environment outside the checkout."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Runs a program of the environment's, with no cache and nothing of the build on any path."""
    folder = tmp_path_factory.mktemp("wheel")
    environment = {**os.environ, "FERRY_CACHE_DIR": str(folder / "cache")}
    environment.pop("PYTHONPATH", None)
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    shutil.copy(ROOT / "examples/missing_barrier.cu", folder)

    def run(program, *arguments, **more):
        return subprocess.run(
            [folder / "venv/bin" / program, *arguments],
            cwd=folder,
            env=environment | more,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    # FERRY_TEST_WHEEL spares the build, if `make wheel` has been run.
    finished = run("pip", "install", os.environ.get("FERRY_TEST_WHEEL", ROOT), "pytest")
    assert finished.returncode == 0, finished.stdout
    run.folder = folder
    return run


def python_blocks(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


@pytest.mark.parametrize("device", ["cpu", "sim"])
def test_the_readmes_example_runs(installed, device):
    example = python_blocks("README.md")[0].replace('"sim"', f'"{device}"')
    assert installed("python", "-c", example).stdout == "all 1,000 elements match\n"


def test_the_command_checks_a_program(installed):
    finished = installed("ferry", "check", "missing_barrier.cu")
    assert (finished.returncode, "error: race" in finished.stdout) == (1, True)


def test_the_toolkit_works_with_copies_for_its_links(installed):
    project = ROOT / "examples/cuda_project"
    build = 'cmake -S "$0" -B project && cmake --build project && ctest --test-dir project'
    finished = installed("ferry", "exec", "--check", "--", "sh", "-c", build, project)
    assert "100% tests passed" in finished.stdout, finished.stdout


def test_pytest_has_the_fixture(installed):
    (installed.folder / "test_it.py").write_text(
        "def test_it(ferry_device): assert ferry_device.id"
    )
    assert "1 passed" in installed("pytest").stdout


def test_a_missing_compiler_is_named_with_its_package(installed):
    finished = installed(
        "python", "-c", python_blocks("README.md")[0], PATH="/absent", FERRY_CXX=""
    )
    assert "apt-get install g++" in finished.stdout

"""The manual's Python runs as it is written."""

import re
from pathlib import Path

import ferry

ROOT = Path(__file__).parents[3]


def python_blocks(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def test_the_readmes_example_runs(capsys):
    (example,) = python_blocks("README.md")
    assert python_blocks("README.zh-CN.md") == [example]
    exec(example, {})
    assert capsys.readouterr().out == "all 1,000 elements match\n"


def test_the_pages_examples_run():
    names = {}
    for block in python_blocks("docs/python.md"):
        exec(block, names)
    tests = [function for name, function in names.items() if name.startswith("test_")]
    assert len(tests) >= 3
    for test in tests:
        test(ferry.Device("sim"))


def test_each_public_name_is_in_the_manual():
    text = (ROOT / "docs/python.md").read_text()
    assert [
        name
        for name in ferry.__all__ + ferry.testing.__all__
        if not re.search(rf"`[^`]*\b{name}\b", text)
    ] == []

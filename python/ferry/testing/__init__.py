"""Tests of kernels: assertions that say why, guarded launches, and a search over sizes.

Installing Ferry also gives pytest the fixtures `ferry_device` and `ferry_torch`.
"""

from ferry.testing._failure import Failure, Writer, assert_matches
from ferry.testing._guarded import Launch, inout, launch, out
from ferry.testing._random import random
from ferry.testing._search import Searched, check_sizes, search
from ferry.testing._sizes import sizes

__all__ = [
    "Failure",
    "Launch",
    "Searched",
    "Writer",
    "assert_matches",
    "check_sizes",
    "inout",
    "launch",
    "out",
    "random",
    "search",
    "sizes",
]

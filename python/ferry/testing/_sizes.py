"""The sizes at which kernels break."""

import bisect
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from ferry._errors import Error

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy


def in_order(allowed: object) -> Sequence[int]:
    """Returns a range or a list of sizes, ascending."""
    if isinstance(allowed, range) and allowed:
        return allowed if allowed.step > 0 else allowed[::-1]
    if isinstance(allowed, list) and allowed and all(isinstance(each, int) for each in allowed):
        return sorted(set(allowed))
    raise Error(
        f"sizes are a range or a list that is not empty, and these are {allowed!r}\n"
        "Write range(1, 1000), range(4, 1000, 4) or [32, 64]."
    )


def edges(allowed: Sequence[int], tiles: Iterable[int]) -> list[int]:
    """Returns the places in `allowed` of its ends, and of the sizes around a few whole tiles.

    Warps and most blocks and tiles are powers of two, so those always count.
    """
    powers = (1 << bits for bits in range(allowed[-1].bit_length()))
    places = {0, 1, len(allowed) - 2, len(allowed) - 1}
    for tile in {*powers, *tiles}:
        for count in (1, 2, 3):
            place = bisect.bisect_left(allowed, tile * count)
            places |= {place - 1, place, place + 1}
    return sorted(place for place in places if 0 <= place < len(allowed))


def sizes(allowed: range | list[int], tiles: Iterable[int] = ()) -> "SearchStrategy[int]":
    """A strategy for Hypothesis. Half of its sizes lie at the edges of warps, blocks and `tiles`.

    Of the rest, each number of digits is about as likely as any other, so most are quick to try.
    """
    from hypothesis import strategies

    ordered = in_order(allowed)
    last = len(ordered) - 1
    anywhere = strategies.sampled_from(range(last.bit_length() + 1)).flatmap(
        lambda bits: strategies.integers(1 << bits >> 1, min((1 << bits) - 1, last))
    )
    return (strategies.sampled_from(edges(ordered, tiles)) | anywhere).map(ordered.__getitem__)

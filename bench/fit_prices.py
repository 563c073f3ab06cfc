"""Fits the prices of src/ops/permute/model.cpp to what time_tiles prints."""

import argparse
from pathlib import Path

import numpy as np
from scipy.optimize import nnls

IN_BYTES = ("split_writes", "tail_bytes")  # The others are priced in cycles.
NEAR = 1.2  # A price only has to tell the good tilings apart, so much slower ones are left out.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("timings", type=Path, nargs="+", help="a CSV file for each GPU")
    tables = [
        np.genfromtxt(path, delimiter=",", names=True) for path in parser.parse_args().timings
    ]
    cases = [table[table["case"] == case] for table in tables for case in np.unique(table["case"])]
    names = (tables[0].dtype.names or ())[4:]

    def events(case: np.ndarray) -> np.ndarray:
        """For each byte of the array, so that a price times that is a share of a copy."""
        counts = [
            case[name] * (1 if name in IN_BYTES else case["bytes_per_cycle"]) for name in names
        ]
        return np.transpose(counts / case["bytes"])

    # Only the differences within a case decide which tiling it gets.
    near = [case[case["copies"] < NEAR * case["copies"].min()] for case in cases]
    prices, _ = nnls(
        np.concatenate([events(case) - events(case).mean(0) for case in near]),
        np.concatenate([case["copies"] - case["copies"].mean() for case in near]),
    )
    for name, price in zip(names, prices, strict=True):
        print(f"{name:13}{price:.2g} {'bytes' if name in IN_BYTES else 'cycles'}")

    choices = {
        "today's prices": [case[0] for case in cases],
        "these prices": [case[np.argmin(events(case) @ prices)] for case in cases],
        "the best that was timed": [case[np.argmin(case["copies"])] for case in cases],
    }
    for name, chosen in choices.items():
        print(
            f"With {name}: {np.mean([1 / row['copies'] for row in chosen]):.3f} of a copy's speed"
        )


if __name__ == "__main__":
    main()

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import ferry
from ferry.testing import Failure, inout, launch, out, random

X = random(100, seed=2)


def test_outputs_are_returned_and_inputs_left_alone(kernels):
    start = np.ones(100, np.float32)
    assert_array_equal(launch(kernels["twice"], out(100), X, 100, threads=100, expect=2 * X), 2 * X)
    assert_array_equal(launch(kernels["add_to"], inout(start), X, 100, threads=100), 1 + X)
    assert_array_equal(start, 1)


def test_an_unwritten_part_is_found_with_nothing_to_compare(kernels):
    with pytest.raises(Failure, match=r"^out: ") as raised:
        launch(kernels["twice"], out(100), X, 100, grid=3, block=32)
    assert (raised.value.report.cause, raised.value.report.region) == (
        "unwritten",
        (slice(96, 100),),
    )


def test_padding_is_not_unwritten(kernels):
    body = np.dtype([("mass", "f4"), ("tag", "S1")], align=True)
    assert launch(kernels["make_bodies"], out(3, body), 3, threads=3)["mass"].tolist() == [0, 1, 2]
    with pytest.raises(Failure, match="unwritten"):
        launch(kernels["make_bodies"], out(3, body), 2, threads=3)


@pytest.mark.parametrize(
    ("name", "arguments", "kind", "kind_on_sim"),
    [
        ("unguarded", (out(100), X), "overrun", "out-of-bounds"),
        ("add_to", (out(100), X, 100), "stale-read", "uninitialized-read"),
        ("scratches_input", (out(100), X, 100), "changed-input", "changed-input"),
    ],
)
def test_a_fault_is_found_on_any_device(kernels, name, arguments, kind, kind_on_sim):
    with pytest.raises(ferry.Error) as raised:
        launch(kernels[name], *arguments, threads=100)
    expected = kind_on_sim if kernels.device.id == "sim" else kind
    assert [finding.kind for finding in raised.value.findings] == [expected]
    assert X[5] != 0


def test_an_unset_value_that_is_only_copied_is_found(on_sim, line_of):
    with pytest.raises(ferry.Error) as raised:
        launch(on_sim["copies_unset"], out(32, np.int32), grid=1, block=32)
    assert [(each.kind, each.line) for each in raised.value.findings] == [
        ("uninitialized-read", line_of("unset"))
    ]


def test_the_writer_of_a_wrong_element_is_named_on_sim(on_sim, line_of):
    with pytest.raises(
        Failure, match=r"written by block \(2, 0, 0\), thread \(6, 0, 0\)"
    ) as raised:
        launch(on_sim["wrong_at_seventy"], out(100), X, 100, threads=100, block=32, expect=X)
    assert raised.value.writer.line == line_of("seventy")


def test_misuse_is_refused(on_sim):
    with pytest.raises(ferry.Error, match=r"in\): it is marked with out\(\)"):
        launch(on_sim["twice"], out(100), out(100), 100, threads=100)
    with pytest.raises(ferry.Error, match="1 of the arguments are marked"):
        launch(on_sim["twice"], out(100), X, 100, threads=100, expect=(X, X))

import numpy as np
import pytest

import ferry
from ferry.testing import Failure, assert_matches, random

WANT = random((40, 40), seed=1)


@pytest.mark.parametrize(
    ("got", "cause"),
    [
        (WANT.astype(np.float64), None),
        (WANT.astype(">f4"), None),
        (WANT.tolist(), None),
        (WANT.T, "transposed"),
        (WANT * 3, "scaled"),
        (np.r_[WANT[:32], np.zeros((8, 40), np.float32)], "unwritten"),
        (WANT[:39], "shape"),
    ],
)
def test_the_cause_is_named(got, cause):
    report = ferry.compare(got, WANT)
    assert (report.cause, bool(report)) == (cause, cause is None)


def test_a_report_has_its_particulars_and_keeps_its_picture():
    got = WANT.copy()
    got[3, 4] = 8
    report = ferry.compare(got, WANT)
    picture = report.picture()
    assert report.first == ferry.Mismatch(124, (3, 4), 8, WANT[3, 4])
    assert (report.mismatches, got[report.region].tolist()) == (1, [[8]])
    got[:] = 0
    assert picture.startswith(b"\x89PNG") and picture == report.picture()
    assert '<img src="data:image/png;base64,iVBOR' in report._repr_html_()
    assert "<img" not in ferry.compare(WANT, WANT)._repr_html_()


def test_tolerances():
    near = np.nextafter(WANT, 9)
    assert ferry.compare(near, WANT) and ferry.compare(near, WANT, ulps=1)
    assert not ferry.compare(near, WANT, rtol=0)
    assert ferry.compare(WANT + 0.01, WANT, atol=0.02)
    assert ferry.compare(np.ones(3, np.int8), 1) and not ferry.compare(np.ones(3, np.int8), 1.5)
    with pytest.raises(ferry.Error, match="finite and not negative"):
        ferry.compare(near, WANT, atol=float("nan"))
    with pytest.raises(ferry.Error, match="takes numbers"):
        ferry.compare(["a"], ["a"])


def test_assert_matches_fails_as_an_assertion():
    assert_matches(ferry.Device("sim").upload(WANT), WANT)
    with pytest.raises(AssertionError, match="transposed") as raised:
        assert_matches(WANT.T, WANT)
    assert isinstance(raised.value, Failure) and raised.value.report.cause == "transposed"

import numpy as np
import pytest

import ferry
from ferry.testing import Failure, Launch, check_sizes, out, random, search


@pytest.mark.parametrize(
    ("fails", "sizes", "smallest"),
    [
        (lambda n: n % 256 == 0, {"n": range(1, 10**6)}, {"n": 256}),
        (lambda n: n == 1025, {"n": range(1, 10**4)}, {"n": 1025}),
        (lambda n: n > 70_000, {"n": range(1, 10**6)}, {"n": 70_001}),
        (lambda n: n > 32 and n % 32 == 4, {"n": range(4, 5000, 4)}, {"n": 36}),
        (lambda n: n == 96, {"n": [128, 96, 64]}, {"n": 96}),
        (
            lambda m, n: m > 16 and n % 8 == 7,
            {"m": range(1, 300), "n": range(1, 300)},
            {"m": 17, "n": 7},
        ),
    ],
)
def test_a_failure_is_found_and_shrunk(fails, sizes, smallest):
    def test(**chosen):
        assert not fails(**chosen)

    with pytest.raises(Failure, match="AssertionError") as raised:
        search(test, sizes)
    assert raised.value.sizes == smallest


@pytest.mark.parametrize("reference", [lambda x: 2 * x, lambda x, factor=2: factor * x])
def test_a_right_kernel_passes(on_sim, reference):
    searched = check_sizes(
        on_sim["twice"],
        reference,
        lambda n: Launch(out(n), random(n), n, threads=n),
        {"n": range(300)},
        examples=40,
    )
    assert searched.tried > 20 and searched.largest["n"] > 128 and searched.skipped == 0


def test_a_reference_takes_sizes_and_parameters_by_name(on_sim):
    def launch(n):
        return Launch(ferry.testing.inout(np.ones(n, np.float32)), random(n), n, threads=n)

    def reference(term, n):
        return np.ones(n) + term

    assert check_sizes(on_sim["add_to"], reference, launch, {"n": [1, 5]}).largest == {"n": 5}


def check_reduction(on_sim, start=-np.inf, most=10**6, **options):
    def launch(n):
        return Launch(out(1), out(1), random(n), n, start, most, grid=1, block=1)

    def reference(x):
        return x.sum(), x.max()

    return check_sizes(
        on_sim["sum_and_maximum"], reference, launch, {"n": range(1, 1500)}, **options
    )


def test_a_right_sum_whose_terms_cancel_passes(on_sim):
    assert check_reduction(on_sim).tried > 300
    with pytest.raises(Failure, match="sums: "):
        check_reduction(on_sim, rtol=1e-5)


@pytest.mark.parametrize(("dtype", "low"), [(np.float16, 20), (np.float16, 100), (np.float32, 1e4)])
def test_a_sensitive_reference_excuses_no_large_error(on_sim, dtype, low):
    name = "half" if dtype is np.float16 else "float"
    kernel = on_sim.device.compile("""#include <cuda_fp16.h>
        template <class T> __global__ void softmax(T* y, const T* x, int n, float gain) {
          float top = -INFINITY, sum = 0;
          for (int i = 0; i < n; ++i) top = fmaxf(top, x[i]);
          for (int i = 0; i < n; ++i) sum += expf((float)x[i] - top);
          for (int i = 0; i < n; ++i) y[i] = gain * expf((float)x[i] - top) / sum;
        }""")[f"softmax<{name}>"]

    def reference(x):
        powers = np.exp(x.astype(np.float64) - x.max())
        return powers / powers.sum()

    def check(gain):
        def launch(n):
            x = random(n, dtype, low=low, high=low + 4)
            return Launch(out(n, dtype), x, n, gain, grid=1, block=1)

        check_sizes(kernel, reference, launch, {"n": range(8, 60)}, examples=20)

    check(1)
    with pytest.raises(Failure, match="scaled"):
        check(1.01)


def check_twice(on_sim, reference):
    def launch(n):
        return Launch(out(n), random(n), n, threads=n)

    return check_sizes(on_sim["twice"], reference, launch, {"n": range(1, 300)})


def test_a_cause_that_only_larger_sizes_show_is_given_too(on_sim):
    with pytest.raises(Failure, match=r"(?s)fail are n=1\n.*At n=\d+, the cause is scaled"):
        check_twice(on_sim, lambda x: 2.1 * x)


def test_a_reference_that_raises_is_not_the_kernels_fault(on_sim):
    with pytest.raises(ferry.Error, match="the reference raised KeyError") as raised:
        check_twice(on_sim, lambda x: {}[x.size])
    assert raised.value.kind == "bad-argument" and isinstance(raised.value.__cause__, KeyError)


def test_a_search_gives_each_warning_once(on_sim):
    def test(n):
        on_sim["makes_nan"](np.zeros(n, np.float32), 0, threads=1, block=1)

    with pytest.warns(ferry.KernelWarning) as warned:
        search(test, {"n": range(1, 9)})
    assert [each.filename for each in warned] == [__file__]


def test_a_search_with_no_time_says_so():
    with pytest.warns(UserWarning, match="time for few sizes"):
        search(lambda n: None, {"n": range(1000)}, examples=30, seconds=0)


def test_narrow_inputs_excuse_nothing_of_a_wide_sum(on_sim):
    kernel = on_sim.device.compile("""#include <cuda_bf16.h>
        __global__ void total(float* sum, const __nv_bfloat16* x, int n) {
          *sum = 0;
          for (int i = 0; i < min(n, 4096); ++i) *sum += __bfloat162float(x[i]);
        }""")["total"]
    with pytest.raises(Failure, match="n=4097"):
        check_sizes(
            kernel,
            lambda x: x.astype(np.float64).sum(),
            lambda n: Launch(out(1), random(n, "bfloat16", low=-1), n, grid=1, block=1),
            {"n": [4096, 4097]},
        )


@pytest.mark.parametrize(("bug", "smallest"), [({"start": 0}, 1), ({"most": 1024}, 1025)])
def test_bugs_that_even_data_hides_are_found(on_sim, bug, smallest):
    with pytest.raises(Failure, match="maxima: ") as raised:
        check_reduction(on_sim, **bug)
    assert raised.value.sizes == {"n": smallest}
    assert raised.value.report.cause != "unwritten"


@pytest.mark.parametrize("seed", range(1, 7))
def test_the_smallest_size_does_not_depend_on_the_data_that_failed_first(on_sim, seed):
    with pytest.raises(Failure, match="fail are n=101\n"):
        check_reduction(on_sim, most=100, seed=seed)


@pytest.mark.parametrize(
    "test",
    [
        lambda n: n < 9,
        lambda n: ferry.compare([min(n, 8)], [n]),
        lambda n: n < 9 or pytest.fail("no"),
    ],
)
def test_other_ways_to_fail_count(test):
    with pytest.raises(Failure, match="n=9"):
        search(test, {"n": range(1, 100)})


def test_the_smallest_failure_comes_with_its_writer(on_sim, line_of):
    def launch(n):
        return Launch(out(n), random(n), n, threads=n, block=71 if n > 70 else 35)

    with pytest.raises(Failure, match="found to fail are n=71") as raised:
        check_sizes(on_sim["wrong_at_seventy"], np.copy, launch, {"n": range(1, 1000)})
    assert (raised.value.writer.thread, raised.value.writer.line) == (
        (70, 0, 0),
        line_of("seventy"),
    )


@pytest.mark.parametrize("sizes", [{}, {"n": (1, 100)}, {"n": range(0)}])
def test_sizes_that_would_test_little_are_refused(sizes):
    with pytest.raises(ferry.Error, match="size"):
        search(lambda **_: None, sizes)


def test_the_fixture_gives_a_gpu_or_else_sim(pytester, monkeypatch):
    monkeypatch.delenv("FERRY_DEVICE", raising=False)
    gpus = [info.id for info in ferry.list_devices() if info.backend == "cuda"]
    pytester.makepyfile("def test_it(ferry_device): print('on', ferry_device.id)")
    for options, expected in ([], [*gpus, "sim"][0]), (["--ferry-device=cpu"], "cpu"):
        result = pytester.runpytest_inprocess(
            "-s", "-p", "no:ferry", "-p", "ferry._pytest_plugin", *options
        )
        result.stdout.fnmatch_lines([f"*on {expected}", "*1 passed*"])

import os
import pickle
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import ferry

KERNELS = Path(__file__).with_name("kernels.cu")


@pytest.fixture
def ctrl_c():
    """A shell has its background jobs ignore SIGINT."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def assert_still_works(kernels):
    out = np.zeros(3, np.float32)
    kernels["twice"](out, np.ones(3, np.float32), 3, threads=3)
    assert out.tolist() == [2, 2, 2]


def test_a_fault_is_an_exception_with_its_findings(on_sim, line_of):
    out = np.zeros(10, np.float32)
    with pytest.raises(ferry.Error, match="out-of-bounds") as raised:
        on_sim["unguarded"](out, np.ones(1, np.float32), threads=10)
    (finding,) = pickle.loads(pickle.dumps(raised.value)).findings
    assert raised.value.kind == "fault"
    assert (finding.kind, Path(finding.file), finding.line) == (
        "out-of-bounds",
        KERNELS,
        line_of("unguarded"),
    )
    assert "`out`" in finding.message
    assert finding.details["thread"] == [10, 0, 0]
    assert not out.any()
    assert_still_works(on_sim)


def test_the_same_fault_is_found_each_time(on_sim, line_of):
    for _ in range(5):
        with pytest.raises(ferry.Error) as raised:
            on_sim["racy"](np.zeros(1, np.int32), threads=64)
        assert [(each.kind, each.line) for each in raised.value.findings] == [
            ("race", line_of("racy"))
        ]


def test_a_kernel_is_held_to_a_view_of_a_buffer(on_sim):
    whole = on_sim.device.upload(np.zeros(64, np.float32))
    with pytest.raises(ferry.Error, match="out-of-bounds"):
        on_sim["unguarded"](whole[8:16], whole[:1], grid=1, block=9)


def test_a_warning_goes_to_the_callers_line(on_sim, line_of):
    out = np.zeros(1, np.float32)
    with pytest.warns(ferry.KernelWarning, match="not-finite") as warned:
        on_sim["makes_nan"](out, 0, threads=1, block=1)
    assert (warned[0].filename, warned[0].message.finding.line) == (__file__, line_of("nan"))
    assert np.isnan(out[0])


def test_a_check_that_was_skipped_is_a_warning(on_sim):
    kernel = on_sim.device.compile("""
        __global__ void on_stack(int* out, int count) {
          int* room = (int*)__builtin_alloca(count * sizeof(int));
          *out = room[0] = count;
        }""")["on_stack"]
    with pytest.warns(ferry.KernelWarning, match="out-of-bounds not looked for .* alloca"):
        kernel(np.zeros(1, np.int32), 3, threads=1, block=1)


@pytest.mark.parametrize("how", range(4), ids=["wild", "trap", "assert", "stack"])
@pytest.mark.parametrize("device_id", ["cpu", "sim"])
def test_a_crash_leaves_python_running(device_id, how):
    kernels = ferry.Device(device_id).compile_file(KERNELS)
    with pytest.raises(ferry.Error) as raised:
        kernels["crashes"](np.zeros(1, np.int32), how, grid=4, block=1)
    assert raised.value.kind == "fault"
    assert_still_works(kernels)


@pytest.mark.parametrize("device_id", ["cpu", "sim"])
def test_a_frame_cannot_step_over_its_stacks_guard(device_id):
    kernel = ferry.Device(device_id).compile_file(KERNELS)["large_frame"]
    with pytest.raises(ferry.Error, match=r"overflowed\s+its\s+stack"):
        kernel(np.zeros(1, np.float32), 0, grid=1, block=1)


@pytest.mark.parametrize("device_id", ["cpu", "sim"])
def test_ctrl_c_ends_an_endless_kernel(device_id, ctrl_c):
    """The thread that sends it can run only because the launch has released the GIL."""
    kernels = ferry.Device(device_id).compile_file(KERNELS)
    spins, out = kernels["spins"], np.zeros(1, np.uint32)

    def interrupt():
        time.sleep(0.2)
        os.kill(os.getpid(), signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        threading.Thread(target=interrupt).start()
        spins(out, 1, grid=8, block=32)
    assert_still_works(kernels)


def test_ctrl_c_ends_a_compilation(tmp_path, monkeypatch, ctrl_c):
    compiler = tmp_path / "g++"
    compiler.write_text(f"#!/bin/sh\nsleep 0.2; kill -INT {os.getpid()}; exec sleep 1000\n")
    compiler.chmod(0o755)
    monkeypatch.setenv("FERRY_CXX", str(compiler))
    with pytest.raises(KeyboardInterrupt):
        ferry.Device("cpu").compile("__global__ void k() {}")


def test_each_thread_gets_its_own_faults(on_sim):
    def fails(threads):
        try:
            on_sim["unguarded"](
                np.zeros(8, np.float32), np.ones(1, np.float32), grid=1, block=threads
            )
        except ferry.Error:
            return True
        return False

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(fails, [8, 9] * 20)) == [False, True] * 20

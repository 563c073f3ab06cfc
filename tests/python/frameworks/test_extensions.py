"""PyTorch's extensions with no GPU."""

import copy
import os
import pickle
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from torch.utils import cpp_extension

import ferry
import ferry.torch
from ferry.testing import assert_matches

SOURCE = Path(__file__).with_name("extension.cu")
pytestmark = pytest.mark.skipif(torch.cuda.is_available(), reason="PyTorch has a GPU")


@pytest.fixture(scope="module")
def extension(tmp_path_factory):
    return ferry.torch.load(
        "extension", [str(SOURCE)], build_directory=str(tmp_path_factory.mktemp("build"))
    )


@pytest.fixture
def x():
    with ferry.torch.simulate():
        yield torch.randn(100, device="cuda")


def findings_of(call):
    with pytest.raises(ferry.Error) as raised:
        call()
    return [(finding.kind, finding.file, finding.line) for finding in raised.value.findings]


def at(kind, fault):
    lines = SOURCE.read_text().splitlines()
    return kind, str(SOURCE), 1 + [line.endswith(f"FAULT: {fault}") for line in lines].index(True)


@pytest.mark.parametrize("dtype", [torch.float64, torch.float16, torch.bfloat16])
def test_each_dtype_is_dispatched(extension, x, dtype):
    assert_matches(extension.scale(x.to(dtype), 3, 0), 3 * x.to(dtype))


def test_accessors_atomics_and_operators(extension, x):
    assert_matches(extension.column_sums(x.view(20, 5).t()), x.view(20, 5).sum(1), atol=1e-5)
    assert_matches(torch.ops.ferry_test.twice(x, 0), 2 * x)
    with pytest.raises(RuntimeError, match="has to be on the GPU"):
        extension.scale(x.cpu(), 1, 0)


def test_a_kernel_is_held_to_each_tensor_and_view(extension, x):
    for tensor in (x, x[16:32]):
        assert at("out-of-bounds", "scale") in findings_of(
            lambda t=tensor: extension.scale(t, 1, 1)
        )
    assert at("out-of-bounds", "scale") in findings_of(
        lambda: torch.ops.ferry_test.twice(x, 1).cpu()
    )
    assert_matches(extension.scale(x[16:32], 1, 0), x[16:32])


@pytest.mark.parametrize(
    "use",
    [
        torch.Tensor.cpu,
        torch.sum,
        str,
        lambda y: y.add_(1),
        lambda y: y[-2:].clone(),
        lambda y: y[[99]],
    ],
)
def test_an_unwritten_output_is_found_where_it_is_used(extension, x, use):
    y = extension.scale(x, 1, -1)
    ((kind, file, _),) = findings_of(lambda: use(y))
    assert (kind, file) == ("unwritten-output", __file__)


def test_an_index_is_not_taken_for_the_outputs_length(extension, x):
    x[torch.tensor([99], device="cuda")]
    assert findings_of(extension.scale(x, 1, -1).cpu)[0][0] == "unwritten-output"


def test_a_search_blames_the_size_whose_operator_was_wrong(extension, x):
    with pytest.raises(ferry.testing.Failure, match="n=71"):
        ferry.testing.search(
            lambda n: torch.ops.ferry_test.twice(x[:n].clone(), n > 70), {"n": range(1, 100)}
        )


def test_common_idioms_work(x):
    torch.cuda.manual_seed(1)
    first = torch.randn_like(x)
    torch.cuda.manual_seed(1)
    assert torch.equal(first, torch.randn_like(x))
    assert torch.equal(pickle.loads(pickle.dumps(x)), copy.deepcopy(x))
    assert x.cpu().pin_memory().is_pinned()
    x.record_stream(torch.cuda.current_stream())
    rows = x.view(1, 10, 10)
    attention, lstm = torch.nn.functional.scaled_dot_product_attention, torch.nn.LSTM(10, 3)
    assert_matches(attention(rows, rows, rows), attention(*[rows.cpu()] * 3))
    assert_matches(lstm(rows.cpu())[0], lstm.cuda()(rows)[0])
    assert x.half().softmax(0, torch.float32).dtype == torch.float32


def test_the_written_part_may_be_used(extension, x):
    y = extension.scale(x, 1, -10)
    assert_matches(y[:90:3], x[:90:3])
    assert_matches(y[[0, 89]], x[[0, 89]])
    y[90:] = 0
    assert_matches(y, torch.cat([x[:90], torch.zeros(10, device="cuda")]))
    kept, count = extension.keep_positive(x)
    assert_matches(kept.cpu()[: count.item()].sort().values, x[x > 0].sort().values)
    assert "cuda" in str(torch.empty(3, device="cuda"))


def test_an_unwritten_input_and_the_hosts_read_are_found(extension, x):
    assert findings_of(lambda: extension.scale(torch.empty(100).cuda().half(), 1, 0)) == [
        at("uninitialized-read", "scale")
    ]
    assert findings_of(lambda: extension.first_on_host(x)) == [at("device-pointer-on-host", "host")]


def test_python_outlives_a_trap_ctrl_c_and_what_ferry_lacks(extension, x):
    assert findings_of(lambda: extension.misbehaves(0))[0][0] == "kernel-failure"
    with pytest.raises(ferry.Error, match="cudaIpcGetMemHandle") as raised:
        extension.misbehaves(2)
    assert raised.value.kind == "unsupported"
    own_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with (
        subprocess.Popen(["sh", "-c", f"sleep 0.5; kill -INT {os.getpid()}"]),
        pytest.raises(KeyboardInterrupt),
    ):
        extension.misbehaves(1)
    signal.signal(signal.SIGINT, own_handler)
    assert_matches(extension.scale(x, 1, 0), x)


def test_ferrys_own_launches_take_its_tensors(extension, x):
    source = (
        "__global__ void copy(float* out, const float* in) { out[threadIdx.x] = in[threadIdx.x]; }"
    )
    y = torch.empty_like(x)
    ferry.Device("sim").compile(source)["copy"](y, x, grid=1, block=100)
    assert_matches(extension.scale(ferry.permute(y), 1, 0), x)


def test_a_model_trains_as_on_the_cpu(x):
    def train(device):
        torch.manual_seed(0)
        layers = (
            torch.nn.Conv1d(1, 2, 3),
            torch.nn.LayerNorm(23),
            torch.nn.GELU(),
            torch.nn.Linear(23, 1),
        )
        model = torch.nn.Sequential(*layers).to(device)
        optimizer = torch.optim.Adam(model.parameters())
        for _ in range(2):
            optimizer.zero_grad()
            model(x.view(4, 1, 25).to(device)).square().mean().backward()
            optimizer.step()
        return torch.cat([parameter.flatten() for parameter in model.parameters()])

    assert_matches(train("cuda"), train("cpu"), atol=1e-5)
    with pytest.raises(RuntimeError, match="on the same device"):
        x + x.cpu()


def test_outside_the_context_there_is_no_gpu():
    with ferry.torch.simulate():
        kept = torch.ones(2).cuda()
        assert torch.cuda.is_available()
    assert not torch.cuda.is_available() and kept.tolist() == [1, 1]
    with pytest.raises(RuntimeError, match="only within"):
        torch.ones(2).cuda()


@pytest.mark.parametrize(
    "runner",
    [["ferry.torch"], ["pytest", "-p", "no:ferry", "-p", "ferry._pytest_plugin", "--ferry-torch"]],
)
def test_unedited_code_runs_from_the_command_line(runner, tmp_path):
    environment = {**os.environ, "TORCH_EXTENSIONS_DIR": str(tmp_path)}
    command = [sys.executable, "-m", *runner, SOURCE.with_name("inline_script.py")]
    assert "1 passed" in subprocess.check_output(command, env=environment, text=True)


def test_a_compile_error_names_its_line(x, tmp_path):
    with pytest.raises(ferry.Error, match=r"main\.cpp:2.*undeclared") as raised:
        cpp_extension.load_inline(
            "broken", "int f() { return absent; }", build_directory=str(tmp_path)
        )
    assert raised.value.kind == "compile"


def test_a_header_that_needs_pytorchs_cuda_libraries_is_named(x, tmp_path):
    source = "#include <ATen/cuda/CUDAEvent.h>\n#include <ATen/cuda/CUDAGraphsUtils.cuh>"
    with pytest.raises(ferry.Error, match=r"cuda/CUDAG.* needs PyTorch's CUDA libraries") as raised:
        cpp_extension.load_inline("lacking", source, build_directory=str(tmp_path))
    assert raised.value.kind == "unsupported"

"""PyTorch's own operators on the simulated device.

Each runs its CPU kernel on copies of its tensors. The checker sees those copies, and so knows which
bytes have been written, and which unwritten ones are used.
"""

import functools
import warnings
from collections.abc import Callable
from typing import Any

import torch
from torch.utils._pytree import tree_leaves, tree_map_only

from ferry.torch._runtime import Runtime, span_bytes

POISON = 0xA5
"""What backend.cpp fills a new tensor with."""

# The attribute of a storage that an extension's function has been given, or has returned.
SEEN_BY_EXTENSION = "_ferry_seen_by_extension"

# backend.cpp has these.
_ALLOCATING = {"aten::empty.memory_format", "aten::empty_strided"}
# These have one kernel for all devices, which then looks for the device's own.
_ALSO_REPLACED = {"aten::copy_", "aten::convolution", "aten::convolution_backward"}
# These are made of other operators, but on CUDA of ones that the CPU lacks.
_CHOOSING = {
    "scaled_dot_product_attention", "softmax.int", "log_softmax.int", "lstm.input", "lstm.data",
    "lstm_cell", "gru.input", "gru.data", "gru_cell", "_fused_rms_norm",
}  # fmt: skip
# These only look at or change where a tensor lies, so their CPU kernels serve any device.
_OF_LAYOUT = {"set_", "is_set_to", "resize_"}
# These write some or all of their first argument, and use nothing that it held.
_OVERWRITING = (
    "copy_", "fill_", "zero_", "masked_fill_", "masked_scatter_", "index_fill_", "index_copy_",
    "_index_put_impl_", "scatter_", "put_", "tril_", "triu_",
)  # fmt: skip
# These pass on some of their inputs' elements, and the rest may well be unwritten.
_SELECTING = {
    "index", "index_select", "gather", "take", "masked_select", "where", "tril", "triu",
}  # fmt: skip

_library = torch.library.Library("aten", "IMPL")


def _blank_like(tensor: torch.Tensor, device: str) -> torch.Tensor:
    blank = torch.empty_strided(tensor.shape, tensor.stride(), dtype=tensor.dtype, device=device)
    torch._C._set_conj(blank, tensor.is_conj())
    torch._C._set_neg(blank, tensor.is_neg())
    return blank


def _poisoned(tensor: torch.Tensor) -> torch.Tensor:
    """For each element, whether it is all poison. A lone byte has that value too often to tell."""
    elements = (
        tensor.resolve_conj().resolve_neg().flatten().clone(memory_format=torch.contiguous_format)
    )
    is_poison = elements.view(torch.uint8).view(-1, tensor.element_size()) == POISON
    return is_poison.all(1) & (tensor.element_size() > 1)


class _Call:
    """One operator's call, with a copy on the CPU of each of its tensors."""

    def __init__(self, runtime: Runtime, operator: torch._ops.OpOverload) -> None:
        self._runtime, self._operator = runtime, operator
        self._name = operator.overloadpacket.__name__
        self._copies: dict[int, tuple[torch.Tensor, torch.Tensor]] = {}
        self._written: list[torch.Tensor] = []
        self._selected_from: list[torch.Tensor] = []

    def run(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> object:
        __tracebackhide__ = True
        self._runtime.raise_findings()
        self._refuse_two_devices([*arguments, *keywords.values()])
        parameters = self._operator._schema.arguments
        by_name = {parameter.name: parameter for parameter in parameters}
        on_cpu = [self._to_cpu(*pair) for pair in zip(parameters, arguments, strict=False)]
        keywords = {name: self._to_cpu(by_name[name], value) for name, value in keywords.items()}
        self._runtime.raise_findings()
        if self._name == "copy_" and self._copies_nothing(*arguments[:2]):
            return arguments[0]  # As for torch.empty(...).half(), which is still to be written.
        results = self._operator(*self._with_numbers_wrapped(on_cpu), **keywords)
        self._check_selection(results)
        for tensor in self._written:
            copy = self._copies[id(tensor)][1]
            if (tensor.shape, tensor.stride()) != (copy.shape, copy.stride()):
                tensor.resize_(span_bytes(copy) // copy.element_size())
                tensor.as_strided_(copy.shape, copy.stride())
            self._runtime.upload(tensor, copy)
        originals = {id(copy): tensor for tensor, copy in self._copies.values()}
        originals |= {
            id(each): each for each in tree_leaves(arguments) if isinstance(each, torch.Tensor)
        }
        return tree_map_only(
            torch.Tensor,
            lambda result: (
                originals[id(result)] if id(result) in originals else self._to_device(result)
            ),
            results,
        )

    def _copies_nothing(self, to: torch.Tensor, source: object) -> bool:
        if (
            not isinstance(source, torch.Tensor)
            or not to.is_cuda
            or not self._runtime.is_all_unwritten(to)
        ):
            return False
        if source.is_cuda:
            return self._runtime.is_all_unwritten(source)
        return source.dtype == to.dtype and bool(_poisoned(source).all())

    def _refuse_two_devices(self, arguments: list[Any]) -> None:
        """As on a GPU. Some other operators take their indices or lengths from the CPU."""
        if torch.Tag.pointwise not in self._operator.tags and not self._name.endswith(
            ("mm", "dot", "cat")
        ):
            return
        for argument in tree_leaves(arguments):
            if isinstance(argument, torch.Tensor) and argument.is_cpu and argument.ndim != 0:
                raise RuntimeError(
                    "Expected all tensors to be on the same device, but found two devices, "
                    f"cuda:0 and cpu, in {self._name}"
                )

    def _to_cpu(self, parameter: torch.Argument, value: Any) -> Any:  # noqa: ANN401
        if isinstance(value, list | tuple):
            return [self._to_cpu(parameter, each) for each in value]
        if isinstance(value, torch.device):
            return torch.device("cpu")
        if not isinstance(value, torch.Tensor) or not value.is_cuda:
            return value
        if id(value) not in self._copies:
            self._copies[id(value)] = value, _blank_like(value, "cpu")
            self._runtime.peek(self._copies[id(value)][1], value)
        is_written = parameter.alias_info is not None and parameter.alias_info.is_write
        if is_written:
            self._written.append(value)
        is_random = torch.Tag.nondeterministic_seeded in self._operator.tags
        if is_written and (parameter.kwarg_only or is_random or self._name in _OVERWRITING):
            return self._copies[id(value)][1]
        if self._name in _SELECTING:
            self._selected_from.append(value)
        else:
            self._download(value)
        return self._copies[id(value)][1]

    def _download(self, tensor: torch.Tensor) -> None:
        # Only an extension is to blame: PyTorch lets anyone print what torch.empty gives.
        is_used = hasattr(tensor.untyped_storage(), SEEN_BY_EXTENSION)
        # Of a kernel's output that is only copied, the checker knows whether all has to be written.
        if self._name == "copy_" and self._runtime.was_given_to_a_kernel(tensor):
            is_used = False
        self._runtime.download(self._copies[id(tensor)][1], tensor, is_used)

    def _check_selection(self, results: object) -> None:
        __tracebackhide__ = True
        if self._selected_from and any(_poisoned(each).any() for each in tree_leaves(results)):
            for tensor in self._selected_from:
                self._download(tensor)
            self._runtime.raise_findings()

    def _with_numbers_wrapped(self, arguments: list[Any]) -> list[Any]:
        """A number that C++ has wrapped in a tensor comes here bare, which few operators take."""
        if torch._C._should_allow_numbers_as_tensors(self._name):
            return arguments
        tensors = [each for each in arguments if isinstance(each, torch.Tensor)]
        return [
            torch.tensor(value, dtype=torch.result_type(tensors[0], value), device="cpu")
            if isinstance(parameter.type, torch.TensorType)
            and isinstance(value, int | float | complex)
            else value
            for parameter, value in zip(self._operator._schema.arguments, arguments, strict=False)
        ]

    def _to_device(self, result: torch.Tensor) -> torch.Tensor:
        if result._is_zerotensor():  # It has no memory to copy.
            return torch.zeros(result.shape, dtype=result.dtype, device="cuda")
        tensor = _blank_like(result, "cuda")
        self._runtime.upload(tensor, result)
        return tensor


def _resize(runtime: Runtime, on_cpu: Callable[[], object], tensor: torch.Tensor) -> object:
    """If the storage has to grow, the CPU's kernel moves its bytes where the checker cannot see."""
    before = tensor.untyped_storage().nbytes()
    result = on_cpu()
    if tensor.untyped_storage().nbytes() > before > 0:
        moved = tensor.new_empty(0, dtype=torch.uint8).set_(tensor.untyped_storage(), 0, (before,))
        runtime.count_as_written(moved)
    return result


@functools.cache
def _operator_named(name: str) -> torch._ops.OpOverload:
    packet, _, overload = name.removeprefix("aten::").partition(".")
    operator: torch._ops.OpOverload = getattr(
        getattr(torch.ops.aten, packet), overload or "default"
    )
    return operator


def _kernel(runtime: Runtime, name: str, /, *arguments: Any, **keywords: Any) -> object:  # noqa: ANN401
    __tracebackhide__ = True
    operator = _operator_named(name)
    short_name = operator.overloadpacket.__name__
    if not operator.is_view and short_name not in _OF_LAYOUT:
        return _Call(runtime, operator).run(arguments, keywords)
    cpu = torch.DispatchKeySet(torch.DispatchKey.CPU)
    on_cpu = functools.partial(operator.redispatch, cpu, *arguments, **keywords)
    return _resize(runtime, on_cpu, arguments[0]) if short_name == "resize_" else on_cpu()


def _as_on_cpu(name: str, /, *arguments: Any, **keywords: Any) -> object:  # noqa: ANN401
    """Autograd sees the copies too, so the gradient is also the CPU's."""
    arguments, keywords = tree_map_only(torch.Tensor, torch.Tensor.cpu, (arguments, keywords))
    return tree_map_only(
        torch.Tensor, torch.Tensor.cuda, _operator_named(name)(*arguments, **keywords)
    )


def register(runtime: Runtime) -> None:
    """Gives each operator a CUDA kernel. It replaces any that a build of PyTorch for CUDA has."""
    has_kernel = torch._C._dispatch_has_kernel_for_dispatch_key
    with warnings.catch_warnings(action="ignore"):
        for name in torch._C._dispatch_get_all_op_names():
            if not name.startswith("aten::") or name in _ALLOCATING:
                continue
            if name.startswith(("aten::_use_cudnn_", "aten::_use_miopen_")):
                _library.impl(name, lambda *_, **__: False, "CUDA")
            elif name.removeprefix("aten::") in _CHOOSING:
                for key in ("CUDA", "AutogradCUDA"):
                    _library.impl(name, functools.partial(_as_on_cpu, name), key)
            elif has_kernel(name, "CPU") or has_kernel(name, "CUDA") or name in _ALSO_REPLACED:
                _library.impl(name, functools.partial(_kernel, runtime, name), "CUDA")

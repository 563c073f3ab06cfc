"""Ferry's CUDA runtime and its checker, in this process."""

import contextlib
import ctypes
import itertools
from collections.abc import Callable, Iterator, Sequence
from ctypes import c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path

import torch

from ferry import _core, _errors

_HOST_TO_DEVICE, _DEVICE_TO_HOST = 1, 2


def span_bytes(tensor: torch.Tensor) -> int:
    """From the start of its first element to the end of its last."""
    steps = sum(
        (size - 1) * stride for size, stride in zip(tensor.shape, tensor.stride(), strict=True)
    )
    return int((steps + 1) * tensor.element_size()) if tensor.numel() else 0


def _rectangles(tensor: torch.Tensor) -> Iterator[tuple[int, int, int, int]]:
    """Yields the offset, width, pitch and height of each piece of the tensor's own bytes."""
    width = tensor.element_size()
    axes = sorted(
        (stride * width, size)
        for size, stride in zip(tensor.shape, tensor.stride(), strict=True)
        if size != 1 and stride != 0
    )
    while axes and axes[0][0] <= width:
        step, count = axes.pop(0)
        width += step * (count - 1)
    pitch, height = axes.pop(0) if axes else (width, 1)
    if tensor.numel():
        for offsets in itertools.product(*(range(0, step * count, step) for step, count in axes)):
            yield sum(offsets), width, pitch, height


class Runtime:
    """The two tensors of a copy to or from the device have the same strides."""

    def __init__(self) -> None:
        self._cudart = ctypes.CDLL(str(Path(_core.sim_folder(), "libferry_cudart.so")))
        self._cudart.ferry_embed.restype = self._cudart.ferry_take_news.restype = c_char_p
        self._cudart.ferry_note_host_read.argtypes = [c_void_p, c_size_t]
        for question in ("ferry_was_given_to_a_kernel", "ferry_is_all_unwritten"):
            function = getattr(self._cudart, question)
            function.argtypes, function.restype = [c_void_p], ctypes.c_bool
        self._copy_2d = self._cudart.ferry_cudaMemcpy2D
        self._copy_2d.argtypes = [c_void_p, c_size_t, c_void_p, c_size_t, c_size_t, c_size_t, c_int]
        self._tell(self._cudart.ferry_embed())

    def attach(self, backend: Path) -> None:
        """Loads the library that is built from backend.cpp."""
        self._backend = ctypes.CDLL(str(backend))
        self._backend.ferry_torch_device_name.restype = c_char_p

    @contextlib.contextmanager
    def allocating(self) -> Iterator[None]:
        """Only within this can a tensor be made on the device."""
        self._backend.ferry_torch_allow_tensors(True)
        try:
            yield
        finally:
            self._backend.ferry_torch_allow_tensors(False)

    def device_name(self) -> str:
        return str(self._backend.ferry_torch_device_name().decode())

    def device_attribute(self, number: int) -> int:
        """By its number in cudaDeviceAttr."""
        value = c_int()
        self._cudart.ferry_cudaDeviceGetAttribute(ctypes.byref(value), number, 0)
        return value.value

    def memory_info(self) -> tuple[int, int]:
        """The bytes that are free, and all."""
        free, total = c_size_t(), c_size_t()
        self._cudart.ferry_cudaMemGetInfo(ctypes.byref(free), ctypes.byref(total))
        return free.value, total.value

    def raise_findings(self) -> None:
        """Waits for the device, which is usable again afterwards."""
        __tracebackhide__ = True
        self._tell(self._cudart.ferry_take_news())

    def _tell(self, news: bytes | None) -> None:
        __tracebackhide__ = True
        if news:
            _errors.tell(news.decode())

    def run_kernels(
        self, function: Callable[[], object], tensors: Sequence[torch.Tensor]
    ) -> object:
        """A kernel that gets the start of one of these may use only that much of its storage."""
        __tracebackhide__ = True
        self._set_views(tensors)
        try:
            try:
                return function()
            finally:
                # A finding says more than the error that CUDA has given the extension for it.
                self.raise_findings()
        except KeyboardInterrupt:
            self._cudart.ferry_take_news()  # That the kernel was stopped is no news.
            raise
        finally:
            self._set_views([])

    def _set_views(self, tensors: Sequence[torch.Tensor]) -> None:
        starts = (c_void_p * len(tensors))(*(tensor.data_ptr() for tensor in tensors))
        lengths = (c_size_t * len(tensors))(*map(span_bytes, tensors))
        self._cudart.ferry_set_views(starts, lengths, c_size_t(len(tensors)))

    def was_given_to_a_kernel(self, tensor: torch.Tensor) -> bool:
        return bool(self._cudart.ferry_was_given_to_a_kernel(tensor.data_ptr()))

    def is_all_unwritten(self, tensor: torch.Tensor) -> bool:
        """Of its whole storage."""
        return bool(self._cudart.ferry_is_all_unwritten(tensor.data_ptr()))

    def upload(self, to: torch.Tensor, source: torch.Tensor) -> None:
        for offset, width, pitch, height in _rectangles(to):
            ends = to.data_ptr() + offset, pitch, source.data_ptr() + offset, pitch
            self._copy_2d(*ends, width, height, _HOST_TO_DEVICE)

    def download(self, to: torch.Tensor, source: torch.Tensor, is_used: bool) -> None:
        """The checker reports what a kernel has left unwritten, unless a count may excuse that.

        If it `is_used`, nothing excuses it.
        """
        for offset, width, pitch, height in _rectangles(source):
            ends = to.data_ptr() + offset, pitch, source.data_ptr() + offset, pitch
            self._copy_2d(*ends, width, height, _DEVICE_TO_HOST)
        if is_used:
            self._cudart.ferry_note_host_read(to.data_ptr(), span_bytes(to))

    def peek(self, to: torch.Tensor, source: torch.Tensor) -> None:
        """A download that the checker does not see."""
        ctypes.memmove(to.data_ptr(), source.data_ptr(), span_bytes(source))

    def count_as_written(self, tensor: torch.Tensor) -> None:
        """For bytes that code other than a kernel of an extension writes in place."""
        copy = torch.empty_strided(tensor.shape, tensor.stride(), dtype=tensor.dtype, device="cpu")
        self.peek(copy, tensor)
        self.upload(tensor, copy)

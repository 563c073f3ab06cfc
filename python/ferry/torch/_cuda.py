"""What stands in for torch.cuda. There is one device, and its work is done in order."""

import contextlib
import time
from collections.abc import Callable
from types import SimpleNamespace

import torch

from ferry.torch._runtime import Runtime

# The names that PyTorch gives to some of cudaDeviceAttr's numbers.
_ATTRIBUTES = {
    "max_threads_per_block": 1,
    "shared_memory_per_block": 8,
    "warp_size": 10,
    "multi_processor_count": 16,
    "L2_cache_size": 38,
    "max_threads_per_multi_processor": 39,
    "major": 75,
    "minor": 76,
    "shared_memory_per_multiprocessor": 81,
    "regs_per_multiprocessor": 82,
    "shared_memory_per_block_optin": 97,
}
_IDLE = (
    "_lazy_init",
    "init",
    "set_device",
    "set_stream",
    "empty_cache",
    "reset_peak_memory_stats",
)
_MEMORY_COUNTS = ("memory_allocated", "memory_reserved", "max_memory_allocated")


def _gives(result: object) -> Callable[..., object]:
    return lambda *_, **__: result


def _new_storage(cls: type, *sizes: int, **options: str) -> object:
    """As for a copy or a pickle. A build for CUDA would ask the real driver for the memory."""
    if torch.device(options.get("device", "cpu")).type == "cuda":
        return torch.empty(sizes or 0, dtype=torch.uint8, device="cuda").untyped_storage()
    return torch._C.StorageBase.__new__(cls, *sizes, **options)


def stand_ins(runtime: Runtime) -> dict[object, dict[str, object]]:
    """Returns the attributes to replace, for each module."""

    def synchronize(*_: object, **__: object) -> None:
        __tracebackhide__ = True
        runtime.raise_findings()

    class Event:
        wait = _gives(None)
        query = _gives(True)

        def __init__(self, *_: object, **__: object) -> None:
            self._seconds = 0.0

        def record(self, stream: object = None) -> None:
            synchronize()
            self._seconds = time.perf_counter()

        def synchronize(self) -> None:
            synchronize()

        def elapsed_time(self, end: "Event") -> float:
            return (end._seconds - self._seconds) * 1000

    class Stream(contextlib.nullcontext[None]):
        cuda_stream = 0
        device = torch.device("cuda", 0)
        wait_event = wait_stream = _gives(None)
        query = _gives(True)

        def __init__(self, *_: object, **__: object) -> None:
            super().__init__()

        def synchronize(self) -> None:
            synchronize()

        def record_event(self, event: Event | None = None) -> Event:
            event = event or Event()
            event.record()
            return event

    def bytes_in_use() -> int:
        free, total = runtime.memory_info()
        return total - free

    properties = SimpleNamespace(
        name=runtime.device_name(),
        total_memory=runtime.memory_info()[1],
        **{name: runtime.device_attribute(number) for name, number in _ATTRIBUTES.items()},
    )
    constants = {
        **dict.fromkeys(_IDLE),
        **dict.fromkeys(("current_device", "_exchange_device", "_maybe_exchange_device"), 0),
        **dict.fromkeys(("current_stream", "default_stream"), Stream()),
        "is_available": True,
        "is_bf16_supported": True,
        "is_current_stream_capturing": False,
        "device_count": 1,
        "get_device_name": properties.name,
        "get_device_capability": (properties.major, properties.minor),
        "get_device_properties": properties,
    }
    # TorchDynamo tells functions apart by their identity, so no two names share one.
    cuda: dict[str, object] = {
        **{name: _gives(result) for name, result in constants.items()},
        **{name: lambda *_, **__: bytes_in_use() for name in _MEMORY_COUNTS},
        "Event": Event,
        "Stream": Stream,
        "stream": lambda *_: Stream(),
        "synchronize": synchronize,
        "mem_get_info": lambda *_: runtime.memory_info(),
        # The device's random numbers come from the CPU's generator.
        "get_rng_state": lambda *_, **__: torch.get_rng_state(),
        "set_rng_state": lambda state, *_, **__: torch.set_rng_state(state),
        "manual_seed": lambda seed: torch.default_generator.manual_seed(seed),
        "manual_seed_all": lambda seed: torch.default_generator.manual_seed(seed),
    }
    nvtx: dict[str, object] = {name: _gives(0) for name in ("range_push", "range_pop", "mark")}
    return {
        torch.cuda: cuda,
        torch.cuda.nvtx: nvtx,
        torch.Tensor: {"record_stream": _gives(None)},
        torch.UntypedStorage: {"__new__": staticmethod(_new_storage)},
    }

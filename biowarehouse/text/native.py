"""Run a numba kernel without importing numba, which costs each process 0.6 s: more than a small ingest takes.

The first call on a machine compiles the kernel and saves its machine code. Later ones only load that.
"""

import ctypes
import hashlib
import inspect
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Kernel = Callable[..., int]
"""A function of contiguous arrays and integers that only indexes the arrays, and neither allocates nor raises."""


def call(kernel: Kernel, *arguments: NDArray[Any] | int) -> int:
    dtypes = tuple(given.dtype.name if isinstance(given, np.ndarray) else None for given in arguments)
    function, _engine = _loaded(kernel, dtypes)
    return function(*(given.ctypes.data if isinstance(given, np.ndarray) else given for given in arguments))


@cache
def _loaded(kernel: Kernel, dtypes: tuple[str | None, ...]) -> tuple[Kernel, object]:
    """The function, and the engine that holds its code."""
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(opt=3, jit=True)
    source = Path(inspect.getfile(kernel))
    digest = hashlib.sha256(source.read_bytes() + repr((dtypes, machine.triple)).encode())
    name = f"{kernel.__name__}-{digest.hexdigest()[:20]}.o"
    places = [source.with_name("__pycache__") / name, Path(os.path.expanduser("~/.cache/biowarehouse"), name)]  # noqa: PTH111
    code = next((place.read_bytes() for place in places if os.access(place, os.R_OK)), None)
    if code is None:
        _save(code := _compile(kernel, dtypes, machine), places)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    signature = ctypes.CFUNCTYPE(ctypes.c_int64, *(ctypes.c_void_p if dtype else ctypes.c_int64 for dtype in dtypes))
    return signature(engine.get_function_address("kernel")), engine


def _compile(kernel: Kernel, dtypes: tuple[str | None, ...], machine: Any) -> bytes:
    import llvmlite.binding as llvm
    from numba import cfunc, types

    signature = types.int64(*(types.CPointer(getattr(types, dtype)) if dtype else types.int64 for dtype in dtypes))
    compiled = cfunc(signature, error_model="numpy")(kernel)
    module = llvm.parse_assembly(compiled.inspect_llvm())
    module.get_function(compiled.native_name).name = "kernel"
    for function in module.functions:  # Once the kernel is inlined, numba's calls for reporting errors are dead code.
        if not function.is_declaration and function.name != "kernel":
            function.linkage = "internal"
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=2))
    passes.getModulePassManager().run(module, passes)
    return machine.emit_object(module)


def _save(code: bytes, places: list[Path]) -> None:
    """In the first place that can be written. With none, the next process compiles again."""
    for place in places:
        with suppress(OSError):
            place.parent.mkdir(parents=True, exist_ok=True)
            with (draft := place.with_suffix(f".{os.urandom(8).hex()}")).open("wb") as file:
                file.write(code)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(place)
            return

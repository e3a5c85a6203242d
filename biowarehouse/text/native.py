"""Run a numba kernel without importing numba, which would slow the start of every process of an ingest.

The first call on a machine compiles the kernel and caches it as an object file. Later processes load that file with
llvmlite alone. numba's own `cache=True` saves the compilation, but must still import and initialise all of numba.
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
    """Run the kernel without the GIL. It gets each array as a bare pointer, so lengths must be passed as integers."""
    dtypes = tuple(argument.dtype.name if isinstance(argument, np.ndarray) else None for argument in arguments)
    function, _engine = _load(kernel, dtypes)
    return function(*(argument.ctypes.data if isinstance(argument, np.ndarray) else argument for argument in arguments))


@cache
def _load(kernel: Kernel, dtypes: tuple[str | None, ...]) -> tuple[Kernel, object]:
    """The compiled function, and the engine that must stay alive while it is used."""
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(opt=3, jit=True)
    source = Path(inspect.getfile(kernel))
    digest = hashlib.sha256(source.read_bytes() + repr((dtypes, machine.triple)).encode())
    name = f"{kernel.__name__}-{digest.hexdigest()[:20]}.o"
    paths = [source.with_name("__pycache__") / name, Path(os.path.expanduser("~/.cache/biowarehouse"), name)]  # noqa: PTH111
    code = next((path.read_bytes() for path in paths if os.access(path, os.R_OK)), None)
    if code is None:
        _save(code := _compile(kernel, dtypes, machine), paths)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    signature = ctypes.CFUNCTYPE(ctypes.c_int64, *(ctypes.c_void_p if dtype else ctypes.c_int64 for dtype in dtypes))
    return signature(engine.get_function_address("kernel")), engine


def _compile(kernel: Kernel, dtypes: tuple[str | None, ...], machine: Any) -> bytes:
    """An object file that exports the function as `kernel`, and needs nothing of numba's runtime."""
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


def _save(code: bytes, paths: list[Path]) -> None:
    """Write the code atomically to the first writable path. If there is none, the next process compiles it again."""
    for path in paths:
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with (draft := path.with_suffix(f".{os.urandom(8).hex()}")).open("wb") as file:
                file.write(code)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
            return

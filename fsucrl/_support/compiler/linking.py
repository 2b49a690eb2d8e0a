"""Compiling a helper only as far as a kernel needs it.

By itself, numba optimises every function and turns it into machine code, and does both again in
each function that calls it. But only a kernel's machine code is ever run. So a helper here is left
as LLVM's unoptimised code, which is optimised once, as part of the kernel.
"""

from graphlib import TopologicalSorter
from typing import Any

import numba
from llvmlite import binding as llvm
from numba.core.codegen import JITCodeLibrary


class _NoEngine:
    """Stands for the engine that would hold a function's machine code."""

    def set_env(self, name: str, environment: Any) -> None:
        pass


class KernelCode(JITCodeLibrary):
    """The code of a kernel. numba's first two rounds serve reference counts, and it has none."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        config: Any = numba.config
        tuning = llvm.create_pipeline_tuning_options(speed_level=int(config.OPT))
        tuning.loop_vectorization = bool(config.LOOP_VECTORIZE)
        tuning.loop_unrolling = False  # most of our loops run over a row of two to five entries
        builder = llvm.create_pass_builder(self._codegen._tm, tuning)
        builder.getModulePassManager().run(self._final_module, builder)


class HelperCode(KernelCode):
    """The code of a helper, which is never optimised and never run.

    The code that it calls is copied in only if a kernel calls this helper directly.
    """

    codegen: Any = _NoEngine()
    _whole: Any = None

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    def _get_module_for_linking(self) -> Any:
        if self._whole is None:
            self._whole = _own_code(self).clone()
            for library in _callees(self):
                self._whole.link_in(_own_code(library), preserve=True)
        return self._whole


def _own_code(library: Any) -> Any:
    """Return a helper's code without its callees'. numba's own functions come with theirs."""
    return JITCodeLibrary._get_module_for_linking(library)


def _callees(helper: HelperCode) -> list[Any]:
    """Return all that a helper calls, directly or not, each after its callers.

    LLVM copies in only those functions that are called by the code that it already has.
    """
    callers: dict[Any, list[Any]] = {helper: []}
    waiting = [helper]
    while waiting:
        caller = waiting.pop()
        for library in caller._linking_libraries:
            if library not in callers and isinstance(library, HelperCode):
                waiting.append(library)
            callers.setdefault(library, []).append(caller)
    return list(TopologicalSorter(callers).static_order())[1:]

"""numba's compiler, with fewer passes, and with the other shortcuts put to use."""

from typing import Any

from numba.core.compiler import Compiler
from numba.core.typed_passes import (
    InlineOverloads,
    IRLegalization,
    NativeLowering,
    NopythonRewrites,
)
from numba.core.untyped_passes import InlineClosureLikes

from .indexing import ShortIndexing
from .linking import HelperCode, KernelCode
from .signatures import remembered_signatures

_NOT_NEEDED = (
    InlineClosureLikes,  # for comprehensions and inner functions
    NopythonRewrites,  # for arithmetic on whole arrays
    InlineOverloads,  # LLVM does our inlining
    IRLegalization,  # marks where a variable's reference is given up, and we count none
)


class KernelCompiler(Compiler):
    code_class: Any = KernelCode

    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [
            (ShortIndexing if step is NativeLowering else step, description)
            for step, description in pipeline.passes
            if step not in _NOT_NEEDED
        ]
        pipeline.finalize()
        return [pipeline]

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.code_class(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        with remembered_signatures():
            return super().compile_extra(function)


class HelperCompiler(KernelCompiler):
    code_class = HelperCode

"""numba's compiler, with fewer passes, and with `signatures` and `linking` put to use."""

from typing import Any

from numba.core.compiler import Compiler
from numba.core.typed_passes import InlineOverloads, NopythonRewrites
from numba.core.untyped_passes import InlineClosureLikes

from .linking import HelperCode, KernelCode
from .signatures import remembered_signatures

# These serve comprehensions, inner functions, arithmetic on whole arrays and numba's own inlining.
_NOT_NEEDED = (InlineClosureLikes, NopythonRewrites, InlineOverloads)


class KernelCompiler(Compiler):
    code_class: Any = KernelCode

    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [
            (step, name) for step, name in pipeline.passes if step not in _NOT_NEEDED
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

"""Short code for ``a[i]`` in a plain array of numbers, which is most of what a kernel does.

numba's code for it covers every shape and kind of index, and leaves LLVM to remove what is not
needed. This is the code that would be left.
"""

from typing import Any

from numba.core import types
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering


class _Writer(Lower):
    """Writes a function as LLVM's code. numba calls that *lowering*."""

    def lower_getitem(self, resty: Any, expr: Any, value: Any, index: Any, signature: Any) -> Any:
        if not self._is_plain(*signature.args):
            return super().lower_getitem(resty, expr, value, index, signature)
        number = self.builder.load(self._address(value, index, *signature.args))
        return self.context.cast(self.builder, number, signature.return_type, resty)

    def lower_setitem(self, target: Any, index: Any, value: Any, signature: Any) -> Any:
        array_type, index_type, value_type = signature.args
        if not (self._is_plain(array_type, index_type) and value_type == array_type.dtype):
            return super().lower_setitem(target, index, value, signature)
        address = self._address(target, index, array_type, index_type)
        return self.builder.store(self._cast_var(value, value_type), address)

    def _is_plain(self, array_type: Any, index_type: Any) -> bool:
        return (
            type(array_type) is types.Array
            and (array_type.ndim, array_type.layout, array_type.aligned) == (1, "C", True)
            and isinstance(array_type.dtype, types.Integer | types.Float)
            and index_type in (types.intp, types.uintp)
            and not self.context.enable_boundscheck
        )

    def _address(self, array_name: Any, index_name: Any, array_type: Any, index_type: Any) -> Any:
        builder = self.builder
        fields = self.context.data_model_manager[array_type]
        array = self._cast_var(array_name, array_type)
        index = self._cast_var(index_name, index_type)
        if index_type.signed:  # a negative index counts from the end
            length = builder.extract_value(array, [fields.get_field_position("shape"), 0])
            is_negative = builder.icmp_signed("<", index, index.type(0))
            index = builder.select(is_negative, builder.add(index, length), index)
        return builder.gep(fields.get(builder, array, "data"), [index])


@register_pass(mutates_CFG=True, analysis_only=False)
class ShortIndexing(NativeLowering):
    """The pass that takes the place of numba's `NativeLowering`."""

    _name = "fsucrl_short_indexing"

    @property
    def lowering_class(self) -> Any:
        return _Writer

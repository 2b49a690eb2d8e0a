"""Passing a named tuple as its address.

By itself, numba takes a tuple apart at every call, into seven or more numbers for each array, and
puts it together again in the function that is called. For the simulator that is some 400 numbers.
A `Reference` is the address of the tuple, which is laid out once, when Python calls the kernel.
"""

from typing import Any

from numba.core import cgutils, types
from numba.core.imputils import impl_ret_borrowed
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_getattr_generic,
    models,
    register_model,
    typeof_impl,
    unbox,
)


class Reference(types.Type):
    """The type of the address of a named tuple, whose own type is `contents`."""

    def __init__(self, contents: Any) -> None:
        self.contents = contents
        self.instance_class = contents.instance_class
        self.fields = dict(zip(contents.fields, contents, strict=True))
        super().__init__(f"reference to {contents}")

    @property
    def key(self) -> Any:
        return self.contents


def register(cls: type) -> None:
    """Make numba see each instance of a class of named tuples as a `Reference`."""

    @typeof_impl.register(cls)
    def type_of(instance: Any, context: Any) -> Reference:
        members = [typeof_impl(member, context) for member in instance]
        return Reference(types.BaseTuple.from_types(members, cls))


@register_model(Reference)
class _Address(models.PrimitiveModel):
    def __init__(self, manager: Any, reference: Reference) -> None:
        contents = manager.lookup(reference.contents).get_value_type()
        super().__init__(manager, reference, contents.as_pointer())


@unbox(Reference)
def _lay_out(reference: Reference, instance: Any, call: Any) -> Any:
    """Put the tuple on the stack, where it stays until the kernel returns to Python."""
    contents = call.unbox(reference.contents, instance)
    address = cgutils.alloca_once_value(call.builder, contents.value)

    def release() -> None:
        if call.context.enable_nrt:  # only then were the arrays' references counted
            call.context.nrt.decref(call.builder, reference.contents, contents.value)
        if contents.cleanup:
            contents.cleanup()

    return NativeValue(address, is_error=contents.is_error, cleanup=release)


@infer_getattr
class _FieldTypes(AttributeTemplate):
    key = Reference

    def generic_resolve(self, reference: Reference, name: str) -> Any:  # type: ignore[override]
        return reference.fields.get(name)


@lower_getattr_generic(Reference)
def _read_field(context: Any, builder: Any, reference: Reference, address: Any, name: str) -> Any:
    place = list(reference.fields).index(name)
    field = builder.load(cgutils.gep_inbounds(builder, address, 0, place))
    # A tuple never changes. Told so, LLVM reads a field once for a whole loop.
    field.set_metadata("invariant.load", builder.module.add_metadata([]))
    return impl_ret_borrowed(context, builder, reference.fields[name], field)

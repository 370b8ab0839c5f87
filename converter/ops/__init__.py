"""Lowerings: each canonical op as ONNX. `reference/` has the same domains and files."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, get_args

from paddleops.converter.base.dtypes import INT64
from paddleops.converter.base.errors import Error, require
from paddleops.converter.graph.builder import current
from paddleops.converter.ops.overloads import has_complex
from paddleops.converter.ops.traits import Traits
from paddleops.converter.program.binding import parameters_of
from paddleops.converter.program.interpreter import Interpreter, Registry
from paddleops.converter.program.ir import Op, Unassigned, Var, vars_in
from paddleops.converter.toolkit import Complex, Value, cast, constant, numbers_of
from paddleops.converter.toolkit.control.dispatch import dispatch, merge_variants
from paddleops.converter.toolkit.control.variants import Variants

_REGISTRY = Registry(__name__, Traits)
lowers = _REGISTRY.register


def traits_of(op: Op | str) -> Traits:
    traits = _REGISTRY.traits_of(op)
    if traits.random_unless and isinstance(op, Op) and not op.kwargs.get(traits.random_unless):
        return replace(traits, random=True)
    return traits


class Lowering(Interpreter):
    registry = _REGISTRY

    def read(self, var: Var) -> Any:
        value = super().read(var)
        if not isinstance(value, Value) or value.dtype.kind != "c":
            return value
        data = value.constant
        if data is None:
            raise Error(
                f"the input {var.name!r} is complex, which ONNX Runtime cannot take. "
                "Save the model with real inputs, joined by paddle.as_complex."
            )
        return Complex(constant(data.real), constant(data.imag))

    def run_op(self, op: Op) -> None:
        graph = current()
        outer, graph.origin = graph.origin, op.origin
        try:
            if var := self._operand_with_variants(op):
                self._run_on_variants(op, var)
            else:
                super().run_op(op)
        finally:
            graph.origin = outer

    def _operand_with_variants(self, op: Op) -> Var | None:
        """The first that the op computes with. One that it only hands on keeps its variants."""
        if not any(isinstance(self.values.get(var), Variants) for var in op.reads):
            return None
        parameters = parameters_of(self.registry.definition_of(op).function)
        arguments = {**op.kwargs, **dict(zip(parameters, op.args, strict=False))}
        used = [
            arguments.get(name)
            for name, parameter in parameters.items()
            if parameter.annotation not in (Any, object, Sequence[Any])
        ]
        return next((v for v in vars_in(used) if isinstance(self.values.get(v), Variants)), None)

    def _run_on_variants(self, op: Op, var: Var) -> None:
        def run_with(tensor: Value) -> list[Any]:
            self.values[var] = tensor
            self.run_op(op)
            return [self.values.get(result, Unassigned()) for result in op.writes]

        variants = self.values[var]
        try:
            self.values.update(zip(op.writes, dispatch(variants, run_with), strict=True))
        finally:
            self.values[var] = variants

    def call(self, op: Op, function: Callable[..., Any], given: dict[str, Any]) -> Any:
        run, parameters = partial(super().call, op, function), parameters_of(function)
        if (
            op.blocks
            or not has_complex(given)
            or any(Complex in (p.annotation, *get_args(p.annotation)) for p in parameters.values())
        ):
            return run(given)
        overload = traits_of(op).on_complex
        if overload is None:
            raise Error("it is not supported for complex numbers")
        return overload(run, {name: given[name] for name in parameters if name in given})

    def numbers(self, tensor: Any, kind: type) -> list[Any]:
        require(isinstance(tensor, Value), f"it must be numbers, not {tensor}")
        numbers = numbers_of(tensor)
        return [cast(n, INT64) if kind is int and isinstance(n, Value) else n for n in numbers]

    def operand(self, given: Any, classes: tuple[type, ...]) -> Any:
        return given if isinstance(given, classes) else None

    def wrap_result(self, result: Any, lod_source: Any) -> Any:
        is_shared = isinstance(result, Value) and isinstance(lod_source, Value)
        return result.with_lod(lod_source.lod) if is_shared else result

    def as_output(self, value: Any) -> tuple[Value, Sequence[Value]]:
        if isinstance(value, Variants):
            value = merge_variants(value)
        require(
            not isinstance(value, Complex),
            "it is complex, which ONNX Runtime cannot return. "
            "Save the model with paddle.as_real of it as the output.",
        )
        require(isinstance(value, Value), f"it is {value}, which ONNX Runtime cannot return")
        return value, value.lod

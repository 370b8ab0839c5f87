"""Users' own ops. Each Op carries its definitions, so no other conversion can see them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from paddleops.converter import fluid
from paddleops.converter.base.errors import located, note, require, suggestion
from paddleops.converter.fluid.spelling import Spelling
from paddleops.converter.fluid.translation import OwnTranslation, apply_spelling, keep_verbatim
from paddleops.converter.formats.saved import SavedProgram
from paddleops.converter.ops import Lowering
from paddleops.converter.plugins.loading import Paths, PluginOp, load_plugins, numpy_functions
from paddleops.converter.plugins.nodes import kept, python_op
from paddleops.converter.program.interpreter import Definition
from paddleops.converter.program.ir import DeclaredType, Op, Program, map_ops, walk
from paddleops.converter.reference import Evaluation

# With this prefix, a user's op gets none of the traits or release changes of a canonical one.
_PREFIX = "own."


def with_own_ops(saved: SavedProgram | Program, paths: Paths, keep_ops: Sequence[str]) -> Program:
    """A reader's program, in which the user's ops take the place of ours."""
    plugins, node_types = load_plugins(paths), _node_types(keep_ops)
    program = _translate(saved, plugins, node_types) if isinstance(saved, SavedProgram) else saved
    present = {op.origin.type for op in walk(program.ops)}
    for name in sorted(node_types.keys() - present):
        note(f"the program has no op {name!r} to keep.{suggestion(name, present)}")

    def claim(op: Op) -> Op:
        name = op.origin.type
        if name in node_types:
            return _keep(op, node_types[name], program.declared_type)
        # PIR's in-place twin of an op has the plain one's type.
        plugin = plugins.get(name) or plugins.get(op.type if program is saved else name)
        return _use_plugin(op, plugin, program.declared_type) if plugin else op

    ops = map_ops(program.ops, claim)
    return replace(program, ops=ops, python_ops=numpy_functions(plugins))


def _node_types(keep_ops: Sequence[str]) -> dict[str, str]:
    is_list = isinstance(keep_ops, list | tuple) and all(isinstance(x, str) for x in keep_ops)
    require(is_list, f"keep_ops must be a list of op types, not {keep_ops!r:.60}")
    pairs = (item.partition("=") for item in keep_ops)
    return {op_type: node_type or op_type for op_type, _, node_type in pairs}


def _translate(
    saved: SavedProgram, plugins: Mapping[str, PluginOp], node_types: Mapping[str, str]
) -> Program:
    own: dict[str, OwnTranslation] = {
        name: partial(
            apply_spelling, Spelling(name, tuple(plugin.outputs.split()), ()), saved.release
        )
        for name, plugin in plugins.items()
    }
    return fluid.translate(saved, own | dict.fromkeys(node_types, keep_verbatim))


def _keep(op: Op, node_type: str, declared_type: DeclaredType) -> Op:
    operands = [x for arg in op.args for x in (arg if isinstance(arg, list) else [arg])]
    lowering = Definition(kept(op, node_type, declared_type), None)
    return _attach(replace(op, args=(operands,), kwargs={}), {Lowering.registry: lowering})


def _use_plugin(op: Op, plugin: PluginOp, declared_type: DeclaredType) -> Op:
    lowering = plugin.lowering or python_op(op, plugin, declared_type)
    definitions: dict[object, Definition] = {
        Lowering.registry: Definition(lowering, plugin.keeps_lod)
    }
    if plugin.numpy:
        definitions[Evaluation.registry] = Definition(plugin.numpy, plugin.keeps_lod)
    return _attach(op, definitions)


def _attach(op: Op, definitions: Mapping[object, Definition]) -> Op:
    with located(op.origin):
        require(not op.blocks, "an op that has blocks can be neither kept nor given by a plugin")
    return replace(op, type=_PREFIX + op.origin.type, definitions=definitions)

import json
import sys
from pathlib import Path

import numpy as np
import paddle
from paddle.base import core, framework

from tools.unfused import attention, layers

# The outputs that an op must have, though only training reads them.
FLASH = "softmax softmax_lse seed_offset"
UNREAD = {
    "cudnn_lstm": "Reserve StateOut",
    "flash_attn": FLASH,
    "flash_attn_qkvpacked": FLASH,
    "flash_attn_unpadded": FLASH,
    "flash_attn_v3": "softmax_lse",
    "flash_attn_varlen_qkvpacked": FLASH,
    "flashmask_attention": FLASH,
    "fused_attention": """LnMean LnVariance LnOut QKVOut QKVBiasOut TransposeOut2 QKOut QKTVOut
        SoftmaxOut AttnDropoutMaskOut AttnDropoutOut SrcMaskOut FMHAOut OutLinearOut DropoutMaskOut
        Ln2Mean Ln2Variance BiasDropoutResidualOut""",
    "fused_bias_dropout_residual_layer_norm": """BiasDropoutResidualOut DropoutMaskOut LnMean
        LnVariance""",
    "fused_bias_residual_layernorm": "mean variance",
    "fused_dropout_add": "seed_offset",
    "fused_feedforward": """Dropout1Mask Dropout2Mask Ln1Mean Ln1Variance Ln2Mean Ln2Variance
        Linear1Out Ln1Out Dropout1Out Dropout2Out""",
    "fused_rms_norm_ext": "invvar",
    "fused_rms_norm_quant": "inv_var",
    "memory_efficient_attention": "logsumexp seed_and_offset",
}


def is_tensors(given):
    return paddle.is_tensor(given[0] if isinstance(given, list) and given else given)


class Builder:
    """A ProgramDesc. A build without a GPU lacks some of these ops' Python wrappers."""

    def __init__(self):
        self.desc = core.ProgramDesc()
        self.block = self.desc.block(0)
        self.names, self.feeds, self.outputs = {}, {}, []
        kinds = core.VarDesc.VarType
        for name, kind in (("feed", kinds.FEED_MINIBATCH), ("fetch", kinds.FETCH_LIST)):
            self.block.var(name.encode()).set_type(kind)
            self.block.var(name.encode()).set_persistable(True)

    def declare(self, name, tensor):
        var = self.block.var(name.encode())
        var.set_type(core.VarDesc.VarType.DENSE_TENSOR)
        var.set_shape(list(tensor.shape))
        var.set_dtype(framework.convert_np_dtype_to_proto_type(tensor.numpy().dtype))
        return name

    def append(self, op_type, inputs, outputs, **attrs):
        op = self.block.append_op()
        op.set_type(op_type)
        for slot, names in inputs.items():
            op.set_input(slot, names)
        for slot, names in outputs.items():
            op.set_output(slot, names)
        for name, value in attrs.items():
            if isinstance(value, np.float64):
                op._set_float64_attr(name, value)
            elif isinstance(value, float):
                op._set_float32_attr(name, value)
            else:
                op._set_attr(name, value)

    def operand(self, tensor):
        """Indices and offsets are constants, so that `validate` need not guess them."""
        if id(tensor) not in self.names:
            name = self.names[id(tensor)] = self.declare(f"x{len(self.names)}", tensor)
            data = tensor.numpy()
            if data.dtype in (np.int32, np.int64):
                dtype = int(framework.convert_np_dtype_to_proto_type(data.dtype))
                values = {f"{data.dtype}_values": data.ravel().tolist()}
                shape = list(data.shape)
                self.append("assign_value", {}, {"Out": [name]}, shape=shape, dtype=dtype, **values)
            else:
                self.append("feed", {"X": ["feed"]}, {"Out": [name]}, col=len(self.feeds))
                self.feeds[name] = data
        return self.names[id(tensor)]

    def add(self, op):
        inputs = {
            slot: [self.operand(x) for x in (given if isinstance(given, list) else [given])]
            for slot, given in op.given.items()
            if is_tensors(given)
        }
        outputs = {
            slot: [self.declare(f"y{len(self.outputs) + i}", tensor)]
            for i, (slot, tensor) in enumerate(op.results.items())
        }
        for slot in [*UNREAD.get(op.type, "").split(), *op.unread]:
            outputs[slot] = [self.declare(f"y{len(self.outputs)}.{slot}", paddle.zeros([1]))]
        attrs = {name: value for name, value in op.given.items() if name not in inputs}
        # Before Paddle 3.3 rms_norm was another op, with other attributes.
        if op.type in framework.OpProtoHolder.instance().op_proto_map.keys() - {"rms_norm"}:
            defaults = core.get_op_attrs_default_value(op.type.encode()).items()
            attrs = {name: value for name, value in defaults if not name.startswith("op_")} | attrs
        self.append(op.type, inputs, outputs, **attrs)
        for slot, tensor in op.results.items():
            self.append("fetch", {"X": outputs[slot]}, {"Out": ["fetch"]}, col=len(self.outputs))
            self.outputs.append(tensor.numpy())


def record(folder, ops, model):
    builder = Builder()
    for op in ops:
        builder.add(op)
    folder.mkdir(exist_ok=True)
    if model.endswith(".json"):
        core.serialize_pir_program(paddle.pir.translate_to_pir(builder.desc), str(folder / model))
    else:
        builder.desc._set_version()
        (folder / model).write_bytes(builder.desc.serialize_to_string())
    arrays = {f"in:{name}": data for name, data in builder.feeds.items()}
    arrays |= {f"out:{position}": data for position, data in enumerate(builder.outputs)}
    np.savez_compressed(folder / "run0.npz", **arrays)
    is_half = builder.outputs[0].dtype == np.float16
    case = {
        "about": "fused ops, with the outputs of the same computation in plain ops",
        "made_with": f"paddlepaddle {paddle.__version__}",
        "unfused": True,
        "model": model,
        "rtol": 1e-3 if is_half else 1e-4,
        "atol": 1e-5,
    }
    (folder / "case.json").write_text(json.dumps(case, indent=1))


corpus = Path(sys.argv[1])
ops = [*attention.flash(), *attention.layers(), *attention.rotary()]
ops += [*layers.norms(), *layers.small_fusions(), *layers.others()]
# Only the first op of a type is needed to show its operands' order and its attributes' names.
one_of_each = {op.type: op for op in reversed(ops)} | {"rms_norm": layers.rms_norm()}
record(corpus / "unfused-2x", ops, "model.pdmodel")
record(corpus / "unfused-3x", one_of_each.values(), "model.json")
quantized = list(layers.weight_only())
record(corpus / "unfused-weight-only-2x", quantized[:1], "model.pdmodel")
record(corpus / "unfused-weight-only-3x", quantized[1:], "model.json")

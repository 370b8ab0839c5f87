"""Run the programs of a folder in real Paddle, 1.8 or 2.x. `python -m differential` calls this.

Each `N.json` is run on each `N.runK.npz`, and gives `N.runK.paddle.npz` unless Paddle refuses.
"""

import json
import multiprocessing
import sys
from pathlib import Path

import numpy as np
from record_case import PLACE, fluid, tensor_of


def proto_of(op):
    return fluid.framework.OpProtoHolder.instance().get_op_proto(op["type"])


def outputs_of(op, block):
    """Paddle wants a variable for each output that is not optional, read or not."""
    names = dict(op["outputs"])
    for slot in proto_of(op).outputs:
        if slot.name in ("MeanOut", "VarianceOut"):
            names[slot.name] = op["inputs"][slot.name[: -len("Out")]]
        elif slot.name not in names and not slot.dispensable:
            names[slot.name] = [fluid.unique_name.generate(slot.name)]
    return {
        slot: [block.vars.get(name) or block.create_var(name=name) for name in listed]
        for slot, listed in names.items()
    }


def record(source, path):
    arrays, program = dict(np.load(path)), fluid.Program()
    block = program.global_block()
    for var in source["vars"]:
        if "value" in var:
            arrays[var["name"]] = np.array(var["value"], var["dtype"])
        shape, levels = arrays[var["name"]].shape, var["lod_level"]
        block.create_var(name=var["name"], dtype=var["dtype"], shape=shape, lod_level=levels)
    for op in source["ops"]:
        unknown = op["attrs"].keys() - {attribute.name for attribute in proto_of(op).attrs}
        assert not unknown, f"this release would ignore {unknown}"
        inputs = {slot: list(map(block.var, names)) for slot, names in op["inputs"].items()}
        block.append_op(
            type=op["type"], inputs=inputs, outputs=outputs_of(op, block), attrs=op["attrs"]
        )
    feed = {var["name"]: tensor_of(var["name"], arrays) for var in source["vars"]}
    tensors = fluid.Executor(PLACE).run(program, feed, source["fetch"], return_numpy=False)
    results = {}
    for position, name in enumerate(source["fetch"]):
        results[name] = np.array(tensors[position])
        for level, offsets in enumerate(tensors[position].lod()):
            results[f"{name}.lod{level}"] = np.array(offsets, np.int64)
    np.savez(path.with_suffix(".paddle.npz"), **results)


def main(folder):
    for program in sorted(folder.glob("*.json")):
        for path in sorted(folder.glob(f"{program.stem}.run?.npz")):
            # Paddle may crash, on empty tensors above all.
            arguments = (json.loads(program.read_text()), path)
            process = multiprocessing.get_context("fork").Process(target=record, args=arguments)
            process.start()
            process.join()


if __name__ == "__main__":
    main(Path(sys.argv[1]))

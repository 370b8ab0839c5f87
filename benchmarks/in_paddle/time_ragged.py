"""Run a model in Paddle 1.8 or 2.6 on request. Pickles come in on stdin and go out on stdout.

A folder, feeds and a flag load a model, and get its outputs. A count gets the seconds of the
fastest of so many runs at the best setting. With the flag, a run also copies feeds and outputs.
"""

import os
import pickle
import sys
import time
import timeit

import numpy as np
import paddle

# Whether the graph is optimised, and whether oneDNN is used.
SETTINGS = [(False, False), (True, False), (True, True)]


class Predictor:
    def __init__(self, folder, feeds, times_copies, is_optimised, uses_onednn):
        is_old = paddle.__version__.startswith("1.")
        config = (paddle.fluid.core.AnalysisConfig if is_old else paddle.inference.Config)(folder)
        config.disable_glog_info()
        config.switch_use_feed_fetch_ops(False)
        config.switch_ir_optim(is_optimised)
        config.set_cpu_math_library_num_threads(1)
        if uses_onednn:
            config.enable_mkldnn()
        if is_old:
            core = paddle.fluid.core.create_paddle_predictor(config)
            source, sink = core.get_input_tensor, core.get_output_tensor
        else:
            core = paddle.inference.create_predictor(config)
            source, sink = core.get_input_handle, core.get_output_handle
        self.run = core.zero_copy_run if is_old else core.run
        arrays = {name: np.frombuffer(x, t).reshape(shape) for name, (x, shape, t) in feeds.items()}
        lods = {name[:-5]: [x.tolist()] for name, x in arrays.items() if name.endswith(".lod0")}
        self.feeds = [(source(x), arrays[x], lods.get(x)) for x in core.get_input_names()]
        self.sinks = [sink(name) for name in core.get_output_names()]
        self.timed = self.call if times_copies else self.run
        self.outputs = [(x.tobytes(), x.shape, x.dtype.name) for x in self.call()]

    def call(self):
        for tensor, array, lod in self.feeds:
            tensor.copy_from_cpu(array)
            if lod:
                tensor.set_lod(lod)
        self.run()
        return [tensor.copy_to_cpu() for tensor in self.sinks]

    def seconds(self, count):
        return min(timeit.repeat(self.timed, timer=time.process_time, repeat=count, number=1))


def serve(answers):
    predictors = []
    while sys.stdin.buffer.peek(1):
        request = pickle.load(sys.stdin.buffer)
        if isinstance(request, int):
            answer = min(predictor.seconds(request) for predictor in predictors)
        else:
            predictors = [Predictor(*request, *setting) for setting in SETTINGS]
            answer = predictors[0].outputs
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    with os.fdopen(os.dup(1), "wb") as answers:
        os.dup2(2, 1)  # Paddle prints as it pleases
        serve(answers)

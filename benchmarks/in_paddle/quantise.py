"""Quantise a classifier as PaddleSlim does: `quantise.py SOURCE IMAGES FOLDER`, in Paddle 2.6.

FOLDER also gets `logits.npy`: what Paddle computes from the first of the test images.
"""

import sys
from pathlib import Path

import numpy as np
import paddle
from paddle.static.quantization import PostTrainingQuantization

FILES = {"model_filename": "inference.pdmodel", "params_filename": "inference.pdiparams"}
CALIBRATION_RUNS, TEST_RUNS = 2, 4


def batches(folder, count):
    return [np.load(path)["image"] for path in sorted(folder.glob("*.npz"))[:count]]


if __name__ == "__main__":
    source, images, folder = sys.argv[1:]
    paddle.enable_static()
    executor = paddle.static.Executor(paddle.CPUPlace())
    calibration = batches(Path(images, "calibration"), CALIBRATION_RUNS)
    quantiser = PostTrainingQuantization(
        executor,
        source,
        data_loader=paddle.io.DataLoader(
            np.concatenate(calibration)[:, None],
            feed_list=[paddle.static.data("image", [None, 3, 224, 224])],
            return_list=False,
            batch_size=len(calibration[0]),
            collate_fn=lambda rows: [np.concatenate(rows)],
        ),
        algo="avg",
        onnx_format=True,
        **FILES,
    )
    quantiser.quantize()
    quantiser.save_quantized_model(folder, **FILES)
    program, _, outputs = paddle.static.load_inference_model(f"{folder}/inference", executor)
    tests = batches(Path(images, "test"), TEST_RUNS)
    logits = [executor.run(program, {"image": batch}, outputs)[0] for batch in tests]
    np.save(f"{folder}/logits.npy", np.concatenate(logits))

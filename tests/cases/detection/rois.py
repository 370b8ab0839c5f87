import numpy as np

from support.detection_data import boxes, counts
from support.harness import array, canonical, case, floats, ragged

BINS = {"pooled_height": 2, "pooled_width": 3, "spatial_scale": 0.4}
ROIS = boxes(5) - 4
RAMP = np.arange(16, dtype="float32").reshape(1, 1, 4, 4)


def pooled(op_type, **given):
    usual = {"X": floats(3, 12, 6, 8), "ROIs": ragged(ROIS, [0, 2, 2, 5]), **BINS}
    return case(op_type, **usual | given)


def of_ramp(op_type, box, want, **attrs):
    return case(
        op_type, X=RAMP, ROIs=ragged(array([box], "float32"), [0, 1]), want=[[[[want]]]], **attrs
    )


def in_every_form(op_type, **attrs):
    doubles = floats(2, 12, 6, 8, dtype="float64"), ROIS.astype("float64")
    return [
        pooled(op_type, dynamic="all", **attrs),
        pooled(op_type, ROIs=ROIS, RoisNum=counts(0, 4, 1), **attrs),
        pooled(op_type, ROIs=ragged(boxes(0), [0, 0, 0, 0]), **attrs),
        canonical(op_type, *doubles, counts(3, 2), **BINS | attrs | {"spatial_scale": 0.5}),
        pooled(op_type, ROIs=ROIS, refused="needs a tensor with LoD", **attrs),
        pooled(op_type, ROIs=ROIS, RoisNum=counts(5), refused="same number of images", **attrs),
    ]


CASES = [
    *in_every_form("roi_align"),
    *in_every_form("roi_pool"),
    *in_every_form("psroi_pool", output_channels=2),
    pooled("roi_align", aligned=True),
    pooled("roi_align", aligned=True, sampling_ratio=2),
    pooled("roi_align", ROIs=ROIS, RoisLod=array([0, 2, 2, 5]), release=(1, 8)),
    # An empty box is widened to one pixel, unless it is aligned: then it has no samples.
    of_ramp("roi_align", [1, 1, 1, 1], 7.5),
    of_ramp("roi_align", [1, 1, 1, 1], np.nan, aligned=True),
    of_ramp("roi_align", [1, 1, 1, 1], 2.5, aligned=True, sampling_ratio=1),
    of_ramp("roi_pool", [0, 0, 0.5, 2.5], 13),
    of_ramp("roi_pool", [7, 7, 9, 9], 0),
    of_ramp("psroi_pool", [0, 0, 0.5, 1], 2.5),
    pooled("psroi_pool", output_channels=3, refused="channels"),
    pooled("roi_align", pooled_height=0, refused="at least 1"),
    of_ramp("roi_align", [1, 1, 1, 1], 0, aligned=True, nan_if_empty=False),
    # What is not finite stays in its own bin.
    canonical(
        "psroi_pool",
        array([[[[np.nan, 0, 1, 3, np.inf, 0, -np.inf, 0, np.inf, -np.inf, 5, 7]]] * 6]),
        array([[0.0, 0, 11, 0]]),
        counts(1),
        pooled_width=6,
        want=[[[[np.nan, 2, np.inf, -np.inf, np.nan, 6]]]],
    ),
]

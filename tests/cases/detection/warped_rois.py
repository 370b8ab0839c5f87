import numpy as np

from support.detection_data import boxes, counts, polygons
from support.harness import array, case, floats, ragged

LOD = [0, 2, 2, 5]
X = floats(3, 12, 6, 8)
RAMP = np.arange(16, dtype="float32").reshape(1, 1, 4, 4)
BINS = {"pooled_height": 2, "pooled_width": 3, "spatial_scale": 0.4}


def one(box):
    return ragged(array([box], "float32"), [0, 1])


def perspective(**given):
    usual = {"X": X, "ROIs": ragged(polygons(5), LOD), "spatial_scale": 0.3}
    sizes = {"transformed_height": 4, "transformed_width": 6}
    return case("roi_perspective_transform", **usual | sizes | given)


def precise(**given):
    return case("prroi_pool", **{"X": X, "ROIs": ragged(boxes(5) - 4, LOD), **BINS} | given)


def deformable(**given):
    usual = {"Input": X, "ROIs": ragged(boxes(5) - 4, LOD), "Trans": floats(5, 4, 2, 2), **BINS}
    groups = {"output_dim": 2, "group_size": [2, 3], "part_size": [2, 2]}
    sampling = {"no_trans": False, "sample_per_part": 2, "trans_std": 0.1}
    return case("deformable_psroi_pooling", **usual | groups | sampling | given)


CASES = [
    perspective(dynamic="all"),
    perspective(transformed_height=1, transformed_width=1),
    perspective(ROIs=ragged(polygons(0), [0, 0, 0, 0])),
    perspective(X=RAMP, ROIs=one([1, 1] * 4)),
    # A square keeps its proportions, and leaves the last column empty.
    perspective(
        X=RAMP,
        ROIs=one([1, 1, 2, 1, 2, 2, 1, 2]),
        spatial_scale=1.0,
        transformed_height=2,
        transformed_width=3,
        want=([[[[5, 6, 0], [9, 10, 0]]]], [[[[1, 1, 0]] * 2]], [[1, 0, 1, 0, 1, 1, 0, 0, 1]]),
    ),
    perspective(ROIs=ragged(boxes(5), LOD), refused="8 coordinates"),
    precise(dynamic="all"),
    precise(ROIs=boxes(5), BatchRoINums=counts(0, 4, 1).astype("int64")),
    precise(ROIs=ragged(boxes(0), [0, 0, 0, 0])),
    precise(ROIs=ragged(floats(5, 4) * 9, LOD)),
    precise(X=X.astype("float64"), ROIs=ragged(boxes(5, dtype="float64"), LOD), spatial_scale=0.5),
    precise(X=np.where(X > 1.9, np.nan, X)),
    case("prroi_pool", X=RAMP, ROIs=one([0.5, 1, 2.5, 2]), want=[[[[7.5]]]]),
    precise(ROIs=boxes(5), refused="needs a tensor with LoD"),
    deformable(dynamic="all"),
    deformable(no_trans=True),
    deformable(output_dim=12, group_size=[1, 1], part_size=[1, 3], sample_per_part=1),
    deformable(output_dim=4, group_size=[1, 2]),
    deformable(ROIs=ragged(boxes(0), [0, 0, 0, 0]), Trans=floats(0, 4, 2, 2)),
    deformable(output_dim=4, refused="too few channels"),
    deformable(output_dim=1, refused="multiple of"),
    deformable(part_size=[3, 3], refused="offsets for each part"),
]

import numpy as np

from support.harness import ByConverter, array, canonical, case, floats

ROW = array([[1.0, 2.0, 6.0]])
GAPS = array([[1.0, np.nan, 4.0], [np.nan, np.nan, np.nan]])
TIES = array([[1.0, 5.0, 5.0, 1.0]])

CASES = [
    # Paddle saves `x.var(1)` with unbiased=False and correction=1.
    canonical("var", ROW, axis=[1], unbiased=False, correction=1.0, want=[7]),
    canonical("var", ROW, axis=[-1], keepdim=True, correction=0.0, want=[[14 / 3]]),
    canonical("var", ROW, axis=[], correction=0.5, want=5.6),
    canonical("var", ROW, axis=[0], want=[np.nan] * 3),
    canonical("var", ROW + 4096, axis=[1], want=[7]),
    canonical("var", array(2.0), correction=0.0, want=0),
    canonical("var", floats(0, 2), axis=[0], want=[np.nan] * 2),
    canonical("var", array([1, 2]), refused=ByConverter("float dtype")),
    canonical("std", ROW, axis=[1], want=[7**0.5]),
    canonical("std", array([-300, 300], "float16"), correction=0.0, want=300),
    case("var", x=floats(3, 4, 5, dtype="float64"), axis=[0, 2], dynamic="all"),
    case("std", x=floats(3, 4, 5), axis=[1], keepdim=True, dynamic="all"),
    canonical("nansum", GAPS, [1], want=[5, 0]),
    canonical("nansum", GAPS, [], dtype="int64", keepdim=True, want=array([[5]])),
    canonical("nansum", array([np.inf, np.nan]), [0], want=np.inf),
    case("nansum", x=array([1, 2], "int32"), want=array(3)),
    case("nansum", x=array([200, 100], "uint8"), want=array(44, "uint8")),
    canonical("max_with_index", TIES, 1, fetch=(1, 1), want=([5], [1])),
    canonical("min_with_index", TIES, -1, keepdim=True, fetch=(1, 1), want=([[1]], [[0]])),
    case("max_with_index", x=floats(3, 4), dim=0),
    case("min_with_index", x=floats(3, 4), dim=1),
    canonical("variance", array([[1.0, 3.0], [2.0, 2.0]]), axis=[1], want=[1, 0]),
    canonical("variance", floats(2, 3, dtype="float64"), keepdim=True, dynamic="all"),
    canonical("reduce_as", array([[1, 2], [3, 4]], "int32"), array([0, 0]), want=array([4, 6])),
    canonical("reduce_as", floats(2, 3, 4), floats(3, 1), dynamic="all"),
    canonical("reduce_as", floats(2, 3), floats(2, 3)),
    canonical("reduce_as", floats(2, 3), array(0.0)),
    canonical("reduce_as", floats(0, 3), floats(1, 3), want=[[0, 0, 0]]),
    canonical("reduce_as", floats(2, 3), floats(2), refused="does not broadcast"),
]

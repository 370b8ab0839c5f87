import numpy as np

from support.harness import array, canonical, case, floats

INF, NAN = np.inf, np.nan
SIZES = np.geomspace(1e-9, 700, 60)
WIDE = np.concatenate([SIZES, -SIZES, [0, 19.999, 20, 1e9, 1e300, INF, -INF, NAN]])
ONE = array([1.0], "float64")
SHAPES, LIMITS = np.meshgrid(np.geomspace(1e-3, 900, 12), np.geomspace(1e-6, 1000, 25))

CASES = [
    *(case(name, x=WIDE) for name in ("i0", "i0e", "i1", "i1e")),
    *(case(name, x=floats(2, 3, low=-30, high=30)) for name in ("i0", "i0e", "i1", "i1e")),
    case("i0", x=ONE, want=[1.2660658777520084]),
    case("i1", x=-ONE, want=[-0.565159103992485]),
    canonical("gammaln", array([0.5, 4, 0, -1]), want=[np.log(np.pi) / 2, np.log(6), INF, INF]),
    case("polygamma", x=ONE, n=1, want=[np.pi**2 / 6]),
    case("polygamma", x=array([0, -1, -1.5]), n=2, want=[-INF, -INF, -0.2362041]),
    *(case("polygamma", x=WIDE, n=n) for n in (1, 2, 3, 12)),
    case("polygamma", x=ONE, n=-1, refused="n must be from 1"),
    canonical(
        "gammaincc", array([1.0, 2, 0, 3]), array([2.0, 1, 1, 0]), want=[0.1353353, 0.7357589, 1, 1]
    ),
    canonical("gammaincc", SHAPES, LIMITS),
    canonical("gammaincc", array([1.0, NAN, 1]), array([NAN, 1, INF])),
    canonical("gammaincc", floats(0, 2), floats(0, 2)),
    canonical("gammaincc", floats(2), floats(3), refused="must have the shape"),
    case("nextafter", x=ONE, y=array([[2.0], [0]], "float64"), want=[[1 + 2**-52], [1 - 2**-53]]),
]

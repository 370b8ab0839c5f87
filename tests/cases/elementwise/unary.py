import numpy as np

from support.harness import array, canonical, case, floats, from_runtime, ints, ragged

NAN, INF = np.nan, np.inf
FUNCTIONS = """sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp expm1 log log2 log10
    log1p sigmoid logit sqrt rsqrt square reciprocal erf erfinv lgamma digamma abs sign floor ceil
    trunc round"""
EDGES = [NAN, INF, -INF, 0, 1, -1, 2, -2, 0.5, 1e-20, 1 - 1e-12, 80]
SAMPLE = np.concatenate([EDGES, floats(40, low=-1, high=1), floats(40, low=-9, high=9)])
HALVES = array([0.5, 1.5, 2.5, -2.5, 0.49999997])
FIRST_RUNTIME = {("erf", "float32"): (1, 27)}  # before it, erf(NaN) is 1

CASES = [
    *(
        from_runtime(
            FIRST_RUNTIME.get((name, dtype), ()),
            case(name, X=ragged(SAMPLE.astype(dtype), [0, len(SAMPLE)])),
        )
        for name in FUNCTIONS.split()
        for dtype in ("float32", "float64")
    ),
    case("exp", X=ints(3)),
    case("sqrt", X=floats(3, low=0, dtype="float16")),
    case("abs", X=array([-(2**62) - 1]), want=[2**62 + 1]),
    case("floor", X=array([2**62 + 1]), want=[2**62 + 1]),
    case("round", X=HALVES, want=[1, 2, 3, -3, 0]),
    canonical("round", HALVES, want=[0, 2, 2, -2, 0]),
    canonical("round", array([1.25, 15]), decimals=1, want=[1.2, 15]),
    canonical("round", array([15.0, 25]), decimals=-1, want=[20, 20]),
    canonical("logit", array([-1, 0, 0.5, 1]), eps=0.0, want=[NAN, -INF, 0, INF]),
    canonical("digamma", array([1, -0.5]), want=[-0.5772157, 0.03648997]),
    canonical("erfinv", array([-0.5]), want=[-0.4769363]),
    canonical("rint", array([0.5, 1.5, -2.5, 2.6]), want=[0, 2, -2, 3]),
    canonical("rint", array([2**60 + 1]), want=[2**60 + 1]),
    case("cos", X=np.arange(1, 17) * np.pi, want=[-1, 1] * 8),
]

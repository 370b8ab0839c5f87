import numpy as np

from support.harness import ByConverter, array, canonical, case, floats, weight, whole

Z = array([[3.0, 4.0], [0.0, -1.0]])  # 3 + 4j and -1j
W = array([[1.0, 2.0], [2.0, 0.0]])  # 1 + 2j and 2
CONSTANT = weight([3 + 4j, -1j], "complex64")


def on_complex(op_type, inputs=None, *, z=Z, is_real=False, want=None, refused=None, **attrs):
    """The op may read the complex `z` and `w`, and the real `r`."""
    feeds = {"z_parts": z, "w_parts": W.astype(z.dtype), "r": array([2.0, -1.0])}
    ops = [
        {"type": "as_complex", "inputs": {"X": f"{name}_parts"}, "outputs": {"Out": name}}
        for name in "zw"
    ]
    ops.append(
        {"type": op_type, "inputs": inputs or {"X": "z"}, "outputs": {"Out": "y"}, "attrs": attrs}
    )
    if not is_real:
        ops.append({"type": "as_real", "inputs": {"X": "y"}, "outputs": {"Out": "parts"}})
    program = {
        "vars": [
            {"name": name, "dtype": x.dtype.name, "shape": [-1, *x.shape[1:]]}
            for name, x in feeds.items()
        ],
        "ops": ops,
        "fetch": ["y" if is_real else "parts"],
    }
    return whole(op_type, program, feeds, want=want, refused=refused)


BOTH = {"X": "z", "Y": "w"}
# Both sides of every branch cut, the branch points, and sizes whose squares are out of range.
STEPS = [0.0, -0.0, 1e-9, 0.5, -0.5, 1, -1, 2.5, -2.5, 40, -40]
PLANE = array([[x, y] for x in STEPS for y in STEPS], "float64")
FAR = array([[1e200, -1e200], [-1e200, 3], [np.inf, 1], [-np.inf, -1], [1, np.inf]], "float64")
WITH_CUTS = ["sqrt", "log", "asin", "acos", "atan", "asinh", "acosh", "atanh"]
SMOOTH = ["exp", "expm1", "sin", "cos", "tan", "sinh", "cosh", "tanh", "sign", "round"]
ACTIVATIONS = ["sigmoid", "logsigmoid", "silu", "softplus", "softsign", "stanh", "hard_swish"]
CUBE = floats(2, 3, 5, 2)
ODD = array([[1, np.nan], [np.inf, 0]])

CASES = [
    case("real", X=CONSTANT, want=[3, 0]),
    case("imag", X=CONSTANT, want=[4, -1]),
    case("conj", X=Z, want=Z),
    case("angle", X=array([-1.0, -0.0, 2.0, np.nan]), want=[np.pi, 0, 0, np.nan]),
    on_complex("angle", is_real=True, want=[0.9272952, -np.pi / 2]),
    on_complex("conj", want=[[3, -4], [0, 1]]),
    on_complex("complex", {"X": "r", "Y": "z_parts"}, want=[[[2, 3], [-1, 4]], [[2, 0], [-1, -1]]]),
    on_complex("abs", is_real=True, want=[5, 1]),
    on_complex("exp"),
    on_complex("square", want=[[-7, 24], [-1, 0]]),
    on_complex("elementwise_add", BOTH, want=[[4, 6], [2, -1]]),
    on_complex("elementwise_sub", {"X": "r", "Y": "z"}, want=[[-1, -4], [-1, 1]]),
    on_complex("elementwise_mul", BOTH, want=[[-5, 10], [0, -2]]),
    on_complex("elementwise_mul", {"X": "z", "Y": "r"}, want=[[6, 8], [0, 1]]),
    on_complex("elementwise_div", BOTH, want=[[2.2, -0.4], [0, -0.5]]),
    on_complex("matmul_v2", BOTH, want=[-5, 8]),
    on_complex("einsum", {"Operands": ["z", "w"]}, equation="i,j->ij"),
    on_complex("scale", scale=2.0, bias=1.0, want=[[7, 8], [1, -2]]),
    on_complex("cast", {"X": "r"}, out_dtype=24, want=array([[2, 0], [-1, 0]], "float64")),
    on_complex("cast", out_dtype=6, is_real=True, want=array([3, 0], "float64")),
    on_complex("cast", out_dtype=0, is_real=True, want=[True, True]),
    on_complex("not_equal", {"X": "z", "Y": "z"}, is_real=True, want=[False, False]),
    on_complex("reduce_sum", want=[3, 3]),
    on_complex("concat", {"X": ["z", "w"]}, want=np.concatenate([Z, W])),
    on_complex("roll", shifts=[1], axis=[0], want=Z[::-1]),
    on_complex("pad", paddings=[1, 0], pad_value=7.0, want=[[7, 0], [3, 4], [0, -1]]),
    on_complex("fill_any_like", value=1.0, want=[[1, 0], [1, 0]]),
    on_complex("shape", {"Input": "z"}, is_real=True, want=[2]),
    on_complex("relu", refused="not supported for complex numbers"),
    on_complex("conj", is_real=True, refused=ByConverter("paddle.as_real")),
    case("real", X=array([1j], "complex64"), refused=ByConverter("paddle.as_complex")),
    case("as_complex", X=floats(2, 3), refused="must have size 2"),
    canonical(
        "complex", Z, W.astype("float64"), refused=ByConverter("both float32 or both float64")
    ),
    *(on_complex(name, z=PLANE) for name in [*WITH_CUTS, *SMOOTH]),
    *(on_complex(name, z=FAR) for name in WITH_CUTS),
    *(on_complex(name, z=CUBE * 3) for name in [*ACTIVATIONS, "log1p", "log2", "log10"]),
    on_complex("sqrt", z=array([[-4, 0.0], [-4, -0.0]]), want=[[0, 2], [0, -2]]),
    on_complex("abs", z=array([[3e30, 4e30]]), is_real=True, want=[5e30]),
    on_complex("reciprocal", z=array([[np.inf, 1], [0, 2]]), want=[[0, 0], [0, -0.5]]),
    *(on_complex("pow", z=PLANE / 4, factor=factor) for factor in (0.0, 0.5, 3.0)),
    on_complex("elementwise_pow", BOTH),
    on_complex("elementwise_mod", BOTH, want=[[1, 0], [0, 1]]),
    on_complex("reduce_prod", want=[4, -3]),
    on_complex("reduce_prod", z=CUBE, dim=[0, 2], keep_dim=True),
    on_complex("reduce_prod", z=floats(0, 2), want=[1, 0]),
    on_complex("cumprod", dim=0, want=[[3, 4], [4, -3]]),
    on_complex("cumprod", z=CUBE, dim=-1, exclusive=True, reverse=True),
    on_complex("less_than", BOTH, z=array([[1, 1.0], [2, 0]]), is_real=True, want=[True, False]),
    on_complex("greater_equal", BOTH, z=ODD, is_real=True, want=[False, True]),
    on_complex("isnan_v2", z=ODD, is_real=True, want=[True, False]),
    on_complex("isinf_v2", z=ODD, is_real=True, want=[False, True]),
    on_complex("isfinite_v2", z=ODD, is_real=True, want=[False, False]),
    on_complex("logical_xor", BOTH, z=array([[0, 0.0], [0, 1]]), is_real=True, want=[True, False]),
    on_complex("cross", {"X": "z", "Y": "z"}, z=CUBE, dim=1),
    on_complex("partial_concat", {"X": ["z", "z"]}, z=floats(2, 3, 2), start_index=1),
    on_complex(
        "where_index", {"Condition": "z"}, z=array([[0, 0], [0, 1.0]]), is_real=True, want=[[1]]
    ),
    on_complex("reduce_all", is_real=True, want=True),
    on_complex("isclose", {"Input": "z", "Other": "w"}, atol=2.5, is_real=True, want=[False, True]),
]

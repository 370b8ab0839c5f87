import numpy as np

from support.harness import ByConverter, array, canonical, case, floats, weight, whole

Z = array([[3.0, 4.0], [0.0, -1.0]])  # 3 + 4j and -1j
W = array([[1.0, 2.0], [2.0, 0.0]])  # 1 + 2j and 2
CONSTANT = weight([3 + 4j, -1j], "complex64")


def on_complex(op_type, inputs=None, *, is_real=False, want=None, refused=None, **attrs):
    """The op may read the complex `z` and `w`, and the real `r`."""
    feeds = {"z_parts": Z, "w_parts": W, "r": array([2.0, -1.0])}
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
            {"name": name, "dtype": "float32", "shape": [-1, *x.shape[1:]]}
            for name, x in feeds.items()
        ],
        "ops": ops,
        "fetch": ["y" if is_real else "parts"],
    }
    return whole(op_type, program, feeds, want=want, refused=refused)


BOTH = {"X": "z", "Y": "w"}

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
]

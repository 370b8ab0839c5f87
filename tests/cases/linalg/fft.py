import numpy as np

from support.harness import array, case, floats, ints, whole


def transform(op_type, x, *, dynamic=False, want=None, **attrs):
    """Complex operands and results travel as pairs of real numbers."""
    steps = [(op_type, {"axes": [1], "normalization": "ortho", "forward": True, **attrs})]
    if op_type != "fft_r2c":
        steps.insert(0, ("as_complex", {}))
    if op_type != "fft_c2r":
        steps.append(("as_real", {}))
    ops = [
        {"type": name, "inputs": {"X": f"x{i}"}, "outputs": {"Out": f"x{i + 1}"}, "attrs": given}
        for i, (name, given) in enumerate(steps)
    ]
    shape = [-1] * x.ndim if dynamic else list(x.shape)
    program = {"vars": [{"name": "x0", "dtype": x.dtype.name, "shape": shape}], "ops": ops}
    return whole(op_type, program, {"x0": x}, want=want)


def transforms(**options):
    half = array([[[1.0, 1.0], [2.0, 3.0], [3.0, 1.0]]])
    return [
        transform(
            "fft_r2c",
            array([[1.0, 2, 3, 4]]),
            onesided=True,
            want=[[[5, 0], [-1, 1], [-1, 0]]],
            **options,
        ),
        transform("fft_r2c", floats(5, 2, 3), axes=[2, 0], onesided=True, forward=False, **options),
        transform("fft_r2c", floats(2, 7), onesided=False, normalization="forward", **options),
        transform("fft_c2c", floats(2, 1, 2), **options),
        transform("fft_c2c", floats(0, 3, 2), **options),
        transform(
            "fft_c2c",
            floats(3, 6, 2, dtype="float64"),
            axes=[0, 1],
            normalization="backward",
            forward=False,
            **options,
        ),
        transform("fft_c2r", half, normalization="backward", want=[[8, 4, 0, -8]], **options),
        *(
            transform(
                "fft_c2r",
                floats(3, 4, 2),
                axes=[0, 1],
                forward=False,
                last_dim_size=size,
                **options,
            )
            for size in (3, 7, 12)
        ),
    ]


def stft(x, window, *, want=None, **attrs):
    slots = {"X": "x", "Window": "window"}
    attrs = {"n_fft": len(window), "hop_length": 2, **attrs}
    program = {
        "vars": [
            {"name": "x", "dtype": x.dtype.name, "shape": [-1, -1]},
            {"name": "window", "dtype": x.dtype.name, "shape": [len(window)]},
        ],
        "ops": [
            {"type": "stft", "inputs": slots, "outputs": {"Out": "z"}, "attrs": attrs},
            {"type": "as_real", "inputs": {"X": "z"}, "outputs": {"Out": "y"}},
        ],
    }
    return whole("stft", program, {"x": x, "window": window}, want=want)


FRAMES = np.arange(6).reshape(2, 3)

CASES = [
    *transforms(),
    *transforms(dynamic=True),
    *(transform("fft_r2c", floats(2, size), onesided=True) for size in (400, 1000, 1024)),
    stft(floats(2, 11), floats(5), normalized=True, onesided=False),
    stft(
        array([[1.0, 2.0, 3.0]]),
        array([1.0, 2.0]),
        normalized=False,
        onesided=True,
        want=[[[[5, 0]], [[-3, 0]]]],
    ),
    case("frame", X=np.arange(6), frame_length=3, hop_length=2, want=[[0, 2], [1, 3], [2, 4]]),
    case(
        "frame", X=np.arange(6), frame_length=3, hop_length=2, axis=0, want=[[0, 1, 2], [2, 3, 4]]
    ),
    case("frame", X=floats(2, 3, 9), frame_length=4, hop_length=5, dynamic="all"),
    case("frame", X=floats(3), frame_length=4, hop_length=1, refused="must not exceed"),
    case("overlap_add", X=FRAMES, hop_length=2, axis=0, want=[0, 1, 5, 4, 5]),
    case("overlap_add", X=FRAMES, hop_length=3, want=[0, 3, 0, 1, 4, 0, 2, 5]),
    case("overlap_add", X=floats(2, 3, 7, 4), hop_length=2, dynamic="all"),
    case("overlap_add", X=ints(3, 5, 2, 4), hop_length=1, axis=0, dynamic="all"),
    case("overlap_add", X=floats(0, 4, 3), hop_length=3),
]

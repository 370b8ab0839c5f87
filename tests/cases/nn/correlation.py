from support.harness import array, canonical, floats

FRAMES = floats(2, 3, 7, 6), floats(2, 3, 7, 6, seed=1)


def correlation(frames, pad, reach, strides=(1, 1), kernel_size=1, **more):
    options = {"pad_size": pad, "max_displacement": reach, "kernel_size": kernel_size}
    options |= {"stride1": strides[0], "stride2": strides[1]}
    return canonical("correlation", *frames, **options, **more)


CASES = [
    correlation(
        [array([[[[1.0, 2.0]]]]), array([[[[3.0, 5.0]]]])],
        1,
        1,
        want=[[*[[[0, 0]]] * 3, [[0, 6]], [[3, 10]], [[5, 0]], *[[[0, 0]]] * 3]],
    ),
    correlation(FRAMES, 2, 3, strides=(2, 2), dynamic=(0, 2, 3)),
    correlation(FRAMES, 0, 3, refused="too small"),
    correlation(FRAMES, 2, 1, kernel_size=3, refused="kernel_size"),
]

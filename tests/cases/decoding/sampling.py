from support.harness import array, canonical

SCORES = array([[0.25, 0.625, 0.125], [0.0, 0.25, 0.75]])
BEST = [[0.625], [0.75]], [[1], [2]]


def sample(mass, threshold=None, fetch=(1, 1), **more):
    return canonical("top_p_sampling", SCORES, array([mass] * 2), threshold, fetch=fetch, **more)


# Each leaves one token to choose. `ops/test_random.py` checks the distributions.
CASES = [
    *(sample(0.5, mode=mode, want=BEST) for mode in ("truncated", "non-truncated")),
    *(sample(1.0, array([0.5, 0.9]), mode=m, want=BEST) for m in ("truncated", "non-truncated")),
    sample(0.0, k=2, fetch=(1,) * 4, want=(*BEST, [[0.625, 0.25], [0.75, 0.25]], [[1, 0], [2, 1]])),
    sample(0.5, k=4, refused="fewer tokens than k"),
]

import numpy as np

from support.harness import array, canonical, case, floats, ints, ragged


def words(*texts):
    letters = np.array(list(map(ord, "".join(texts))), np.int64).reshape(-1, 1)
    return ragged(letters, np.cumsum([0, *map(len, texts)]))


CASES = [
    case(
        "edit_distance",
        Hyps=words("kitten", "", "abc", "", "intention", "ab"),
        Refs=words("sitting", "ab", "", "", "execution", "ba"),
        want=([6], [[3], [2], [3], [0], [5], [2]]),
    ),
    case(
        "edit_distance",
        Hyps=words("flaws", "a"),
        Refs=words("lawn", "a"),
        normalized=True,
        want=([2], [[0.5], [0]]),
    ),
    case("edit_distance", Hyps=words(), Refs=words()),
    canonical(
        "edit_distance",
        ints(3, 9, high=3),
        ints(3, 4, high=3),
        array([9, 0, 2]),
        array([4, 1, 3]),
        fetch=(1, 1),
        dynamic="all",
    ),
    case("edit_distance", Hyps=floats(2, 1), Refs=words("a"), refused="must hold integers"),
    case("edit_distance", Hyps=ints(1, 2), Refs=ints(1, 2), HypsLength=ints(1), refused="together"),
]

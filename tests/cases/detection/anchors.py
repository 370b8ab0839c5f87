from support.harness import case, floats, ints

VARIANCES = [0.1, 0.1, 0.2, 0.2]


def anchors(**attrs):
    usual = {"anchor_sizes": [32, 64], "aspect_ratios": [0.5, 1, 2], "variances": VARIANCES}
    return case(
        "anchor_generator", **{"Input": floats(1, 2, 3, 4), **usual, **attrs}, dynamic="all"
    )


CASES = [
    anchors(),
    # The base is 23 x 12, since 11.5 rounds away from zero.
    anchors(
        Input=floats(1, 1, 1, 2),
        anchor_sizes=[32],
        aspect_ratios=[0.5],
        want=([[[[-15, -4, 30, 19]], [[1, -4, 46, 19]]]], [[[VARIANCES], [VARIANCES]]]),
    ),
    anchors(Input=floats(2, 1, 2, 3, dtype="float64"), stride=[8, 4.5], offset=0.3),
    anchors(Input=floats(1, 1, 0, 3)),
    anchors(Input=floats(1, 3, 4), refused="rank 4, not 3"),
    anchors(Input=ints(1, 1, 3, 4), refused="not on int64"),
    anchors(anchor_sizes=[], refused="anchor_sizes cannot be empty"),
    anchors(aspect_ratios=[], refused="aspect_ratios cannot be empty"),
    anchors(anchor_sizes=[32, 0], refused="anchor_sizes must be above 0"),
    anchors(aspect_ratios=[-1], refused="aspect_ratios must be above 0"),
    anchors(variances=[1, 1, 1, 0], refused="variances must be above 0"),
    anchors(stride=[16, 0], refused="stride must be above 0"),
    anchors(variances=[1, 1], refused="variances must have 4 entries"),
    anchors(stride=[16], refused="stride must have 2 entries"),
]

"""YOLO's boxes and scores."""

from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell


def _height_for_width(draft: Draft) -> None:
    """Paddle 1.x divides both axes by the feature map's height."""
    draft.kwargs["assume_square"] = draft.release < (2, 0)


spell("yolo_box", outputs="Boxes Scores", rewrite=_height_for_width)

"""YOLO's boxes and scores."""

from paddleops.converter.fluid.spelling import spell

spell("yolo_box", outputs="Boxes Scores")

"""Anchors, boxes, proposals and NMS."""

"""The keys that we write into a model's metadata."""

# JSON: each feed's number of LoD levels. The model has inputs only for the levels that it needs.
LOD_LEVELS = "paddleops.lod_levels"

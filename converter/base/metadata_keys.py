"""The keys that we write into a model's metadata."""

RESERVED_PREFIX = "paddleops."
# JSON: each feed's number of LoD levels. The model has inputs only for the levels that it needs.
LOD_LEVELS = f"{RESERVED_PREFIX}lod_levels"
# JSON: the cuts, shapes and names that the user asked for.
EDITS = f"{RESERVED_PREFIX}edits"
# Present if the model was converted with --fp16, and so is not held to float32's tolerance.
FP16 = f"{RESERVED_PREFIX}fp16"
# The name that --target gave, so that `validate` can use that runtime.
TARGET = f"{RESERVED_PREFIX}target"
# JSON, if it was converted with --int8: whether it was calibrated, and each variable's range.
INT8 = f"{RESERVED_PREFIX}int8"
# A recogniser's characters, one a line, where RapidOCR looks for them.
CHARACTERS = "character"
# Its quantisers are written for another runtime, and ONNX Runtime must not fuse them.
PLAIN_QDQ = "paddleops.plain_qdq"

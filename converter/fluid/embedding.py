"""Looking rows up in a table."""

from paddleops.converter.fluid.spelling import spell

# How the table was stored and updated in training.
_TRAINING = """is_sparse is_distributed grad_inplace remote_prefetch trainer_id height_sections
    epmap table_names entry entry_config table_class slot"""
_SLOTS = {"Ids": "x", "W": "weight"}

spell("lookup_table", rename=_SLOTS, inert=_TRAINING)
spell("lookup_table_v2", "embedding", rename=_SLOTS, inert=_TRAINING)
spell("fused_embedding_seq_pool", rename=_SLOTS, inert=_TRAINING)

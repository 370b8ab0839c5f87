"""The ops of ranking and recommendation models."""

from paddleops.converter.fluid.spelling import spell

spell("hash dequantize_abs_max dequantize_log lookup_table_dequant")
spell("tdm_child", outputs="Child LeafMask")
spell(
    "filter_by_instag",
    outputs="Out LossWeight IndexMap",
    rename={"Ins_tag": "ins_tag", "Filter_tag": "filter_tag"},
)

"""The ops whose reference is right for complex numbers. Others may drop the imaginary part."""

TAKE_COMPLEX = frozenset(
    """abs add add_n align_axis angle as_real assign assign_out assign_value at_least_1d bmm
    broadcast_tensors cast concat conj crop cumsum diag diagonal divide dot einsum equal exp expand
    expand_as fft_c2c fft_c2r flatten flip frame full full_like full_with_tensor gather gather_nd
    imag index_select is_empty kron masked_select matmul mean mean_all multiply mv not_equal numel
    overlap_add pad pad3d real repeat_interleave reshape roll scale set_value set_value_with_tensor
    shape shape64 share_data slice split split_with_num square squeeze stack strided_slice subtract
    sum take_along_axis tile trace transpose tril triu unbind unsqueeze unstack where""".split()
)

"""Samples of distributions, and random choices."""

from paddleops.converter.fluid.spelling import spell

spell("truncated_gaussian_random gumbel_softmax poisson dirichlet")
spell("exponential", rename={"lambda": "lam"})
spell("uniform_random_inplace", "uniform_inplace")
spell("gaussian_inplace", outputs="out")

spell("randperm sampling_id")
spell("random_crop", training_outputs="SeedOut")

"""Random tensors."""

from paddleops.converter.fluid.spelling import spell

spell("uniform_random", "uniform", only={"diag_num": 0}, inert="diag_step diag_val")
spell("gaussian_random", "gaussian")
spell("randint bernoulli multinomial")
spell("uniform_random_batch_size_like gaussian_random_batch_size_like")

from support.harness import array, case, floats

CASES = [
    case("conv_shift", X=array([[1.0, 2, 3, 4]]), Y=array([[1.0, 0, 10]]), want=[[24, 31, 42, 13]]),
    case("conv_shift", X=floats(2, 5), Y=floats(2, 5, seed=1), dynamic="all"),
    case("conv_shift", X=floats(0, 5), Y=floats(0, 1)),
    case("conv_shift", X=floats(2, 5), Y=floats(2, 2), refused="must be odd"),
    case("conv_shift", X=floats(2, 2), Y=floats(2, 3), refused="wider than X"),
    case("fsp", X=array([[[[1.0, 2]]]]), Y=array([[[[3.0, 4]], [[1, 0]]]]), want=[[[5.5, 0.5]]]),
    case("fsp", X=floats(2, 2, 3, 4), Y=floats(2, 3, 3, 4), dynamic="all"),
    case("fsp", X=floats(0, 2, 3, 4), Y=floats(0, 3, 3, 4)),
    case("fsp", X=floats(2, 2, 3, 4), Y=floats(2, 3, 4, 3), refused="Y must have the shape"),
]

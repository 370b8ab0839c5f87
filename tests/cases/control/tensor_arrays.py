from support.blocks import counted, new, number, old, program, when
from support.harness import ByConverter, ragged

X, Y = [[1.0, 2.0], [3.0, 4.0]], [[5.0, 6.0]]
SHORT, LONG = ragged([1.0, 2.0], [0, 0, 2]), ragged([3.0, 4.0, 5.0], [0, 3])
JOIN = "list -> Out=out OutIndex=sizes"


def append(name, to="list"):
    return [
        old("lod_array_length", f"{to} -> length"),
        old("write_to_array", f"X={name} I=length -> {to}"),
    ]


BOTH = [*append("x"), *append("y")]
READ = old("read_from_array", "X=list I=at -> out")
DOUBLINGS = counted("n", *append("x"), old("scale", "x -> x", scale=2.0))


def pir_list(*ops):
    """x, y, x."""
    writes = [
        op
        for name in "xyx"
        for op in (new("array_length", "list -> at"), new("array_write", f"list {name} at -> list"))
    ]
    return [new("create_array", "-> list", dtype="Undefined(ALL_DTYPE)"), *writes, *ops]


CASES = [
    program("LoD", [*BOTH, READ], "out", x=SHORT, y=LONG, at=[1], want=LONG),
    *(
        program(
            f"written at {at}",
            [*BOTH, old("write_to_array", "X=z I=at -> list"), READ, *append("x")],
            "out length",
            x=SHORT,
            y=SHORT,
            z=LONG,
            at=[at],
            want=(LONG, [length]),
        )
        for at, length in [(0, 2), (2, 3), (5, 6)]
    ),
    program(
        "known",
        [*BOTH, old("tensor_array_to_tensor", JOIN)],
        "out sizes",
        x=X,
        y=Y,
        want=(X + Y, [2, 1]),
    ),
    program(
        "stacked",
        [*DOUBLINGS, old("tensor_array_to_tensor", JOIN, axis=1, use_stack=True)],
        "out sizes",
        x=Y,
        n=[3],
        want=([[[5, 6], [10, 12], [20, 24]]], [2, 2, 2]),
    ),
    program(
        "uneven",
        [*append("y"), *DOUBLINGS, old("tensor_array_to_tensor", JOIN, axis=-2)],
        "out sizes",
        x=X,
        y=Y,
        n=[1],
        want=(Y + X, [1, 2]),
    ),
    program(
        "sliced",
        [
            *DOUBLINGS,
            old("slice", "Input=list -> tail", axes=[0], starts=[1], ends=[99]),
            old("slice", "Input=tail StartsTensor=at -> out", axes=[0], decrease_axis=[0]),
            old("lod_array_length", "tail -> size"),
        ],
        "out size",
        arrays="list tail",
        x=[1],
        n=[4],
        at=[-2],
        want=([4], [3]),
    ),
    *(
        program(
            f"{op_type} {attrs}",
            [
                *DOUBLINGS,
                old(op_type, f"{slot}=list -> list", **attrs),
                old("tensor_array_to_tensor", JOIN),
            ],
            "out",
            x=[1],
            n=[5],
            want=want,
        )
        for op_type, slot, attrs, want in [
            ("reverse", "X", {"axis": [0]}, [16, 8, 4, 2, 1]),
            ("strided_slice", "Input", {"starts": [99], "ends": [-1], "strides": [-2]}, [16, 4, 1]),
            ("strided_slice", "Input", {"starts": [-2], "ends": [1], "strides": [-1]}, [8, 4]),
            ("strided_slice", "Input", {"starts": [1], "ends": [99], "strides": [3]}, [2, 16]),
        ]
    ),
    program(
        "read only once it has elements",
        [
            number("zero", 0),
            *counted(
                "n",
                old("less_than", "X=zero Y=i -> later"),
                when("later", old("read_from_array", "X=list I=zero -> x")),
                old("scale", "x -> x", scale=3.0),
                *append("x"),
            ),
        ],
        "x",
        x=[1.0],
        n=[3],
        want=[9],
    ),
    program(
        "a block's own array starts empty",
        counted("n", *append("n"), *append("n"), arrays="list"),
        "length",
        n=[3],
        want=[1],
    ),
    program("never written", [READ], "out", arrays="list", at=[0], refused="array is empty"),
    program("mixed dtypes", BOTH, "length", x=X, y=[1], refused=ByConverter("float32.*int64")),
    program("fetched", BOTH, "list", x=X, y=Y, refused="a tensor array"),
    program(
        "popped",
        pir_list(
            new("array_pop", "list -> list last"),
            new("array_pop", "list -> list first", index=0),
            new("assign_array", "list -> copy"),
            new("array_read", "copy i -> out"),
        ),
        "last first out",
        x=X,
        y=Y,
        i=0,
        want=(X, X, Y),
    ),
    program(
        "sliced at run time",
        pir_list(new("slice_array", "list i j -> part"), new("array_to_tensor", "part -> out")),
        "out",
        x=X,
        y=Y,
        i=[-9],
        j=[-1],
        want=X + Y,
    ),
]

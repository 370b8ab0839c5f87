"""Recordings of the ops that Paddle runs only on a GPU, from a Paddle 3.3 that has none.

    cd tests && PYTHON_WITH_PADDLE -m tools.unfused corpus

Each program holds the fused ops. Paddle writes it as a ProgramDesc, and translates that to PIR
by its own definitions of the ops. The outputs come from the same computation in Paddle's plain
ops, on the CPU, and `case.json` says so with `"unfused": true`.
"""

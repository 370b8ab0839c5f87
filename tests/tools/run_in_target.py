"""Convert recorded cases for a target, and hold its real runtime to Paddle's outputs.

    cd tests
    uv run --group runtimes python -m tools.run_in_target openvino corpus/*/
    uv run --group runtimes python -m tools.run_in_target opencv corpus/*/ --fixed

A case may be refused at conversion. It must not fail in the runtime, or give a wrong result.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

import paddleops
from paddleops.converter.runtime.engines import ENGINES, EngineSession
from support.recordings import Recording


def runner_in(target, source, *, fixed=False, **flags):
    """A function from feeds to results. With `fixed`, each run has a file for its own sizes."""

    def load(**shapes):
        model = paddleops.convert(source, target=target, **flags, **shapes)
        return EngineSession(model, ENGINES[target])

    def run_fixed(feeds):
        shapes = {name: x.shape for name, x in feeds.items() if ".lod" not in name}
        return load(input_shapes=shapes).run(feeds)

    return run_fixed if fixed else load().run


def verdict_on(recording, target, **flags):
    try:
        recording.assert_reproduced_by(runner_in(target, recording.model, **flags))
    except paddleops.Error as error:
        is_runtimes = str(error).startswith(ENGINES[target].title)
        return "fails" if is_runtimes and not recording.refused else "refused", error
    except AssertionError as error:
        return "wrong", error
    return "ok", ""


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("target", choices=ENGINES)
    parser.add_argument("cases", nargs="+", type=Path, help="folders that have a case.json")
    parser.add_argument("--fixed", action="store_true", help="fix the inputs' sizes")
    args = parser.parse_args()
    counts = Counter()
    for folder in args.cases:
        verdict, detail = verdict_on(Recording(folder), args.target, fixed=args.fixed)
        counts[verdict] += 1
        print(f"{verdict:8}{folder.name}  {' '.join(str(detail).split()):.400}", flush=True)
    print(", ".join(f"{count} {verdict}" for verdict, count in counts.items()))
    return int(bool(counts["fails"] or counts["wrong"]))


if __name__ == "__main__":
    sys.exit(main())

"""Check a large batch of random programs. From the tests folder:

python -m differential 0 3000                        # ONNX Runtime against the reference
python -m differential 0 300 --paddle env/bin/python  # the reference against real Paddle
python -m differential 17 18 --keep programs          # look at one program
"""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

import paddleops
from paddleops.converter import fluid, formats
from paddleops.converter.normalize import normalize
from paddleops.converter.reference import evaluate
from tools.differential import generate
from tools.differential.chain import RUNS
from tools.differential.comparison import assert_same, check


def save(chain, folder, seed):
    (folder / f"{seed}.json").write_text(json.dumps(chain.program()))
    for number, feeds in enumerate(chain.runs):
        np.savez(folder / f"{seed}.run{number}.npz", **feeds)


def check_recorded(path, release):
    """Check the reference against what Paddle computed in one run."""
    stem, run = path.name.split(".")[:2]
    saved = replace(formats.read(path.with_name(f"{stem}.json")), release=release)
    feeds = dict(np.load(path.with_name(f"{stem}.{run}.npz")))
    got, want = evaluate(normalize(fluid.translate(saved)), feeds), dict(np.load(path))
    assert_same(dict(sorted(got.items())), dict(sorted(want.items())), "against Paddle")


def tally(checks):
    counts = Counter()
    for name, run in checks:
        try:
            run()
            counts["agree"] += 1
        except Exception as error:
            verdict = "refused" if isinstance(error, paddleops.Error) else "failed"
            counts[verdict] += 1
            print(f"{name} {verdict}: {' '.join(str(error).split()):.400}", flush=True)
    print(dict(counts))
    return counts["failed"]


def main(scratch):
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("start", type=int, help="the first seed")
    parser.add_argument("stop", type=int, help="the seed after the last")
    parser.add_argument("--lod", action="store_true", help="start from ragged feeds")
    parser.add_argument("--opset", type=int, default=18)
    parser.add_argument("--paddle", metavar="PYTHON", help="an interpreter that has Paddle")
    parser.add_argument("--release", default="2.6", help="the release of that Paddle")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="save the programs there")
    args = parser.parse_args()

    chains = ((seed, generate(seed, args.lod)) for seed in range(args.start, args.stop))
    folder = (args.keep or scratch).absolute()
    if args.keep or args.paddle:
        folder.mkdir(exist_ok=True)
        chains = list(chains)
        for seed, chain in chains:
            save(chain, folder, seed)
    if not args.paddle:
        return tally((seed, partial(check, chain, opset=args.opset)) for seed, chain in chains)
    script = Path(__file__).parent.with_name("record_programs.py")
    with (folder / "paddle.log").open("w") as log:
        subprocess.run([args.paddle, script, folder], stderr=log, check=True)
    release = tuple(map(int, args.release.split(".")[:2]))
    recorded = sorted(folder.glob("*.paddle.npz"))
    print(f"Paddle completed {len(recorded)} of {len(chains) * RUNS} runs")
    return not recorded or tally(
        (path.name, partial(check_recorded, path, release)) for path in recorded
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        raise SystemExit(bool(main(Path(temporary))))

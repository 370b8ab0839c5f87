"""Inputs to calibrate and to test with: `draw_inputs.py KIND SCIKIT_IMAGE FOLDER`.

FOLDER gets `calibration/` and `test/`, with an .npz file for each run. This needs Pillow, which
Paddle brings.
"""

import random
import re
import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

PHOTOGRAPHS = """astronaut.png chelsea.png coffee.png rocket.jpg motorcycle_left.png camera.png
    coins.png brick.png hubble_deep_field.jpg retina.jpg""".split()
MEAN, DEVIATION = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])
WORDS = re.findall(r"[A-Za-z]{2,9}", (Path(__file__).parents[2] / "LICENSE").read_text())


def crop(data):
    """A random square of a photograph, as an ImageNet classifier takes it."""
    photograph = Image.open(data / random.choice(PHOTOGRAPHS)).convert("RGB")
    side = int(min(photograph.size) * random.uniform(0.5, 1))
    left, top = (random.randint(0, size - side) for size in photograph.size)
    square = photograph.resize((224, 224), box=(left, top, left + side, top + side))
    return (np.asarray(square, np.float32) / 255 - MEAN) / DEVIATION


def line(data):
    """A line of text in random colours, with noise, as PP-OCR's recogniser takes it."""
    paper, ink = (tuple(random.randint(low, low + 90) for _ in "RGB") for low in (165, 0))
    font = ImageFont.load_default(random.randint(24, 34))
    words = [*random.sample(WORDS, 2), str(random.randint(0, 9999))]
    while font.getlength(" ".join(words)) > 310:
        words.pop()
    picture = Image.new("RGB", (320, 48), paper)
    ImageDraw.Draw(picture).text((5, 24), " ".join(words), ink, font, anchor="lm")
    noisy = np.asarray(picture) + np.random.normal(0, 4, (48, 320, 3))
    return (noisy.clip(0, 255) / 127.5 - 1).astype(np.float32)


# The input's name, the pictures in a run, and the runs to calibrate and to test with.
KINDS = {"crops": (crop, "image", 4, 6, 30), "lines": (line, "x", 6, 4, 50)}

if __name__ == "__main__":
    kind, package, folder = sys.argv[1:]
    draw, name, batch, *counts = KINDS[kind]
    random.seed(0)
    np.random.seed(0)
    for purpose, count in zip(("calibration", "test"), counts, strict=True):
        Path(folder, purpose).mkdir()
        for run in range(count):
            pictures = np.stack([draw(Path(package, "skimage", "data")) for _ in range(batch)])
            np.savez(
                Path(folder, purpose, f"{run:02}"), **{name: pictures.transpose(0, 3, 1, 2).copy()}
            )

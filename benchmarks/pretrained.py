"""Models with published weights, and inputs on which their answers mean something."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dense_models import MODELS
from measuring import Array
from peers import IN_PADDLE, Peers, run

Feeds = dict[str, Array]
_TOKENS = 128
_TEXT = """
Marie Curie left Warsaw for Paris , where she studied at the Sorbonne and met Pierre Curie . The
Royal Swedish Academy of Sciences gave them a prize , which they shared with Henri Becquerel . The
Danube rises in Germany and flows through Vienna , Bratislava , Budapest and Belgrade before it
reaches the Black Sea in Romania . Alan Turing worked at Bletchley Park and later at the University
of Manchester , while John von Neumann advised the United States Army from Princeton . The United
Nations has offices in New York , Geneva and Nairobi . Toyota and Honda are Japanese companies , but
both build cars in Canada , Brazil and Thailand . Charles Darwin sailed from Plymouth in a brig ,
and wrote to Joseph Hooker about the plants that he had found in South America . Nelson Mandela led
the African National Congress , and became president of South Africa after many years on Robben
Island . The European Central Bank is in Frankfurt , and the Bank of England is in London . Roald
Amundsen , a Norwegian , reached the South Pole some weeks before Robert Scott . Real Madrid beat
Liverpool in the final of the Champions League in Paris . Ada Lovelace translated an Italian article
on the engine of Charles Babbage , and added notes of her own . The Nile runs north through Uganda ,
Sudan and Egypt to the Mediterranean . Microsoft was founded by Bill Gates and Paul Allen in
Albuquerque , and then moved to Washington . Ludwig van Beethoven was born in Bonn , but spent most
of his life in Vienna , where he took lessons from Joseph Haydn . The Red Cross was started by Henry
Dunant , who had seen the wounded after a battle in the north of Italy . Sydney is larger than
Canberra , which is the capital of Australia . Jane Austen lived in Bath and in Hampshire , and her
first novels were printed in London without her name . Airbus builds its aircraft in Toulouse and
Hamburg , and Boeing builds its own near Seattle . Edmund Hillary of New Zealand and Tenzing Norgay
climbed Mount Everest with a British expedition , which was led by John Hunt .
"""


class Pretrained(NamedTuple):
    folder: Callable[[Peers], Path]
    tests: Callable[[Peers], list[Feeds]]
    calibration: Callable[[Peers], Path | None]
    timed_batch: int
    answers: Callable[[Array], list[object]]  # what a user reads from the output
    answer_name: str


def _download(peers: Peers, repository: str, *files: str) -> Path:
    command = ("uvx", "--from", "huggingface_hub", "hf", "download", repository, *files)
    return peers.cached(repository.split("/")[1], lambda new: run(*command, "--local-dir", new))


def _in_paddle(peers: Peers, name: str, script: str, *arguments: str | Path) -> Path:
    command = (peers.program("p26"), IN_PADDLE / script, *arguments)
    return peers.cached(name, lambda folder: run(*command, folder))


def _exported(name: str, repository: str, *files: str) -> Callable[[Peers], Path]:
    def export(peers: Peers) -> Path:
        weights = _download(peers, repository, "model.safetensors", *files) / "model.safetensors"
        return _in_paddle(peers, f"{name}.pretrained", "export_pretrained.py", name, weights)

    return export


def _drawn(peers: Peers, kind: str) -> Path:
    return _in_paddle(peers, kind, "draw_inputs.py", kind, peers.wheel("scikit-image==0.24.0"))


def slim(peers: Peers, classifier: Pretrained) -> Path:
    """The classifier as Paddle quantises it, with Paddle's `logits.npy` for the first tests."""
    source = classifier.folder(peers)
    return _in_paddle(peers, f"{source.stem}.slim", "quantise.py", source, _drawn(peers, "crops"))


def _sentences(peers: Peers) -> list[Feeds]:
    pieces = (_download(peers, _TAGGER, "model.safetensors", "vocab.txt") / "vocab.txt").read_text()
    numbers = {piece: number for number, piece in enumerate(pieces.split("\n"))}
    ids = []
    for word in _TEXT.split():
        while word != "##":
            end = next(end for end in range(len(word), 0, -1) if word[:end] in numbers)
            ids.append(numbers[word[:end]])
            word = "##" + word[end:]
    rows = np.reshape(ids[: len(ids) - len(ids) % (_TOKENS - 2)], (-1, _TOKENS - 2))
    framed = [np.array([[numbers["[CLS]"], *row, numbers["[SEP]"]]]) for row in rows]
    return [{"words": words, "segments": words * 0} for words in framed]


def _classes(scores: Array) -> list[object]:
    return scores.argmax(-1).ravel().tolist()


def _lines(scores: Array) -> list[object]:
    """Greedy CTC decoding. Spaces, the last class, are left out, as in PaddleOCR's own metric."""
    paths, space = scores.argmax(-1), scores.shape[-1] - 1
    is_read = (np.diff(paths, prepend=0) != 0) & (paths != 0) & (paths != space)
    return [path[kept].tolist() for path, kept in zip(paths, is_read, strict=True)]


def _on_pictures(folder: Callable[[Peers], Path], kind: str, *reading: object) -> Pretrained:
    def tests(peers: Peers) -> list[Feeds]:
        return [dict(np.load(path)) for path in sorted(_drawn(peers, kind).glob("test/*.npz"))]

    return Pretrained(folder, tests, lambda peers: _drawn(peers, kind) / "calibration", *reading)


_TAGGER = "dslim/bert-base-NER"
CLASSIFIERS = {
    title: _on_pictures(_exported(name, repository), "crops", 1, _classes, "classes")
    for title, name, repository in (
        ("MobileNetV2", "mobilenet_v2", "timm/mobilenetv2_100.ra_in1k"),
        ("ResNet-50", "resnet50", "timm/resnet50.a1_in1k"),
    )
}
PRETRAINED = {
    **CLASSIFIERS,
    "BERT-base": Pretrained(
        _exported("bert_ner", _TAGGER, "vocab.txt"), _sentences, lambda _: None, 1, _classes, "tags"
    ),
    "PP-OCRv4 recogniser": _on_pictures(
        MODELS["PP-OCRv4 recogniser"].folder, "lines", 6, _lines, "lines"
    ),
}

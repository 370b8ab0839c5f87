"""Names that are not yet taken."""

from collections import Counter
from collections.abc import Iterable


class Namespace:
    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = set(taken)
        self._repeats: Counter[str] = Counter()

    def fresh(self, stem: str) -> str:
        """`stem` if it is free, else `stem_1`, `stem_2` and so on."""
        name = stem
        while name in self._taken:
            self._repeats[stem] += 1
            name = f"{stem}_{self._repeats[stem]}"
        self._taken.add(name)
        return name

"""The corpora that have dev and test sets: where they lie, and how they are split."""

import re
import zlib
from dataclasses import dataclass
from pathlib import Path

from explorer_core.text.dates.generator import Split
from explorer_core.text.normalize import normalize
from explorer_core.text.tables.files import read_files, read_lines
from explorer_core.training.recipe import Pair

_MULTI30K_FILES = {"train": "train", "dev": "val", "test": "test_2016_flickr"}


@dataclass(frozen=True)
class Sentence:
    english: str
    translations: tuple[str, ...]

    @property
    def pair(self) -> Pair:
        """With the first translation, which is the reference in dev and test."""
        return self.english, self.translations[0]


def tatoeba_split(english: str) -> Split:
    """By the English letters and digits, so all translations of a sentence fall on one side."""
    bucket = zlib.crc32("".join(filter(str.isalnum, english.casefold())).encode()) % 100
    return "test" if bucket == 0 else "dev" if bucket == 1 else "train"


def tatoeba(folder: Path, split: Split) -> list[Sentence]:
    translations: dict[str, list[str]] = {}
    for line in read_lines(folder / "tatoeba" / "fra.txt"):
        english, _, rest = line.partition("\t")
        if rest and tatoeba_split(english) == split:
            translations.setdefault(normalize(english), []).append(normalize(rest.split("\t")[0]))
    return [Sentence(english, tuple(french)) for english, french in translations.items()]


def multi30k(folder: Path, split: Split) -> list[Sentence]:
    stem = folder / "multi30k" / _MULTI30K_FILES[split]
    table = read_files([stem.with_suffix(".en.gz"), stem.with_suffix(".fr.gz")], "pairs")
    return [Sentence(normalize(row.source), (normalize(row.target),)) for row in table.rows]


def typed(folder: Path, split: Split) -> list[Sentence]:
    """Chat and short statements, from DiaBLa and XNLI. Empty if the folder lacks them."""
    path = folder / "typed" / f"{split}.tsv"
    rows = (line.split("\t") for line in read_lines(path) if line) if path.exists() else ()
    return [Sentence(normalize(english), (normalize(french),)) for english, french in rows]


def held_out(folder: Path) -> list[str]:
    """The English of every dev and test set."""
    splits: tuple[Split, ...] = ("dev", "test")
    sets = (corpus(folder, split) for corpus in (tatoeba, multi30k, typed) for split in splits)
    return [sentence.english for sentences in sets for sentence in sentences]


def french_spacing(text: str) -> str:
    """One space before ? ! and ;. The corpora vary, and BLEU's tokeniser cannot tell."""
    return re.sub(r"(?<=[^\s?!;])(?=[?!;])", " ", text)

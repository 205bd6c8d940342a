"""Every source of training text, with its terms and its share of a pass."""

import gzip
from dataclasses import dataclass
from pathlib import Path

from explorer_core.text.normalize import normalize

WRITTEN_FOLDER = Path(__file__).parent / "written"


@dataclass(frozen=True)
class Source:
    name: str  # of its file, under the corpora's folder
    credit: str
    repeats: float = 0.0  # how often each of its pairs comes up in one pass, on average

    def path(self, folder: Path) -> Path:
        return folder / f"{self.name}.{'txt' if self in ENGLISH else 'tsv'}.gz"

    def rows(self, folder: Path) -> list[list[str]]:
        with gzip.open(self.path(folder), "rt", encoding="utf-8") as file:
            return [list(map(normalize, line.split("\t"))) for line in file if line.strip()]


TATOEBA = Source("tatoeba", "Tatoeba, by the contributors of tatoeba.org (CC BY 2.0)", 0.4)
MULTI30K = Source(
    "multi30k",
    "Multi30k, Elliott et al., 2016 and 2017 (non-commercial research and education)",
    0.4,
)
WRITTEN = Source("written", "pairs written for this project by a language model", 1.2)
TAUGHT = Source("taught", "translations by google-t5/t5-base and t5-small (Apache 2.0)", 1)

SENTENCES = (
    Source("sentences/tatoeba-extra", "later Tatoeba pairs, by its contributors (CC BY 2.0 FR)", 1),
    Source("sentences/massive", "MASSIVE, Amazon (CC BY 4.0)", 0.3),
    Source("sentences/xnli", "XNLI, Conneau et al., 2018 (CC BY-NC 4.0)", 1.2),
    Source("sentences/mt-geneval", "MT-GenEval, Amazon (CC BY-SA 3.0)", 0.6),
    Source("sentences/wiktionary-examples", "Wiktionary's usage examples (CC BY-SA 4.0)", 1),
    Source("sentences/gnome-help", "GNOME's user documentation (CC BY 3.0)", 0.6),
    Source("sentences/diabla", "DiaBLa, Bawden et al. (CC BY-SA 4.0)", 1.5),
    Source("sentences/storybooks", "Global African Storybooks (CC BY and CC BY-NC, by story)", 0.8),
    Source("sentences/mozilla-web", "Mozilla's web pages (MPL 2.0)", 0.4),
    Source("sentences/ntrex", "NTREX, Microsoft (CC BY-SA 4.0)", 0.8),
    Source("sentences/cocoa-mt", "CoCoA-MT, Amazon (CDLA-Sharing 1.0)", 1),
    Source("sentences/pud", "Universal Dependencies French PUD (CC BY-SA 3.0)", 0.8),
)
WORDS = (
    Source("words/wiktionary-en", "the English Wiktionary (CC BY-SA 3.0)"),
    Source("words/wiktionary-fr", "the French Wiktionary (CC BY-SA 3.0)"),
    Source("words/muse", "the MUSE dictionary, Meta (CC BY-NC 4.0)"),
    Source("words/gatitos", "GATITOS, Google (CC BY 4.0)"),
    Source("words/cldr", "Unicode CLDR (Unicode License v3)"),
)
ENGLISH = (
    Source("english/self-dialogue", "the Self-dialogue Corpus, Fainberg et al. (BSD 3-Clause)"),
    Source("english/comve", "ComVE, Wang et al., SemEval-2020 (CC BY-SA 4.0)"),
    Source(
        "english/wordnet", "the examples of Princeton's and the Open English WordNet (CC BY 4.0)"
    ),
    Source("english/clinc", "CLINC150, Larson et al. (CC BY 3.0)"),
)


def present(sources: tuple[Source, ...], folder: Path) -> dict[Source, list[list[str]]]:
    """The rows of those that lie in ``folder``. Only Tatoeba and Multi30k are required."""
    return {source: source.rows(folder) for source in sources if source.path(folder).exists()}


def written_rows() -> list[list[str]]:
    files = sorted(WRITTEN_FOLDER.glob("*.tsv"))
    lines = (line for file in files for line in file.read_text("utf-8").splitlines())
    return [list(map(normalize, line.split("\t"))) for line in lines]

"""French for the English-only text, from larger models."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from pathlib import Path

from filelock import FileLock
from tqdm import tqdm
from wordfreq import zipf_frequency

from explorer_core.training.recipe import Pair

TEACHER = "google-t5/t5-base"
QUICK_TEACHER = "google-t5/t5-small"  # four times as fast, and nearly as good on common words
HARDEST = 24_576  # sentences, which the slow one gets
_PROMPT = "translate English to French: "
_CHUNK = 1024
_LEAST_LOG_PROB = -0.3  # of the teacher's mean token; below it, many translations are wrong
_WORD = re.compile(r"[A-Za-z]+")
_QUESTION = re.compile(
    r"(what|who|where|when|why|how|which|do|does|did|is|are|can|could|would|will|have|should)\b",
    re.I,
)


@cache
def _zipf(word: str) -> float:
    return zipf_frequency(word, "en")


def _as_sentence(text: str) -> str:
    """The teacher is at its best on a capital and a final stop."""
    text = re.sub(r"\bi\b", "I", text[0].upper() + text[1:])
    return text + ("?" if _QUESTION.match(text) else ".") if text[-1].isalnum() else text


def _is_plain(text: str) -> bool:
    """Short, with no misspelling and no title of a film or a song."""
    words = _WORD.findall(text)
    capitals = sum(word[0].isupper() and word != "I" for word in words[1:])
    return 3 <= len(words) <= 16 and capitals <= 1 and min(map(_zipf, words)) >= 2.3


def most_instructive(english: Iterable[str], translated: Iterable[str]) -> Iterator[str]:
    """The sentences in turn, first those with common words that ``translated`` has least of."""
    seen = Counter(word for text in translated for word in _WORD.findall(text.lower()))
    waiting = sorted({_as_sentence(text) for text in english if _is_plain(text)})
    random.Random(0).shuffle(waiting)
    wanted = 1.0  # sightings of a word that English uses once in a million
    while waiting:
        passed_over = []
        for text in waiting:
            words = [word for word in _WORD.findall(text[0].lower() + text[1:]) if word.islower()]
            if not words or any(seen[w] < wanted * 4 ** (_zipf(w) - 3) - 0.5 for w in words):
                seen.update(words)
                yield text
            else:
                passed_over.append(text)
        waiting, wanted = passed_over, wanted * 1.5


def translations(english: Sequence[str], work: Path) -> list[Pair]:
    """Those that a teacher is fairly sure of. ``english`` has the rarest words first."""
    return _by(TEACHER, english[:HARDEST], work) + _by(QUICK_TEACHER, english[HARDEST:], work)


def _by(teacher: str, english: Sequence[str], work: Path) -> list[Pair]:
    """``work`` keeps the translations, so each is made only once."""
    folder = work / teacher.replace("/", "--")
    folder.mkdir(parents=True, exist_ok=True)
    notebook = folder / "translations.tsv"
    with FileLock(folder / "lock"):
        notebook.touch()
        known = _read(notebook)
        if new := [text for text in english if text not in known]:
            with notebook.open("a", encoding="utf-8") as file:
                for chunk in _translate(new, teacher, folder / "int8"):
                    file.write("".join(f"\n{x}\t{y}\t{score:.3f}\t." for x, y, score in chunk))
                    file.flush()
            known = _read(notebook)
    return [(text, known[text][0]) for text in english if known[text][1] >= _LEAST_LOG_PROB]


def _read(notebook: Path) -> dict[str, tuple[str, float]]:
    """A row that a kill cut short lacks its last field."""
    rows = (line.split("\t") for line in notebook.read_text("utf-8", "replace").split("\n"))
    return {row[0]: (row[1], float(row[2])) for row in rows if len(row) == 4}


def _translate(
    english: Sequence[str], teacher: str, converted: Path
) -> Iterator[list[tuple[str, str, float]]]:
    """Chunks of the English, the French and its mean log-probability."""
    import ctranslate2
    import torch
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    if not converted.exists():
        draft = converted.with_suffix(".draft")
        converter = ctranslate2.converters.TransformersConverter(teacher)
        converter.convert(str(draft), quantization="int8", force=True)
        draft.rename(converted)
    tokenizer = Tokenizer.from_file(hf_hub_download(teacher, "tokenizer.json"))
    threads = torch.get_num_threads()
    translator = ctranslate2.Translator(
        str(converted), compute_type="int8", inter_threads=threads, intra_threads=1
    )
    torch.set_num_threads(threads)  # the two share OpenMP, whose count the translator has set to 1
    waiting = iter(tqdm(english, desc="teacher", disable=None))
    while chunk := list(islice(waiting, _CHUNK)):
        results = translator.translate_batch(
            [tokenizer.encode(_PROMPT + text).tokens for text in chunk],
            max_batch_size=96,
            beam_size=1,
            max_decoding_length=48,
            return_scores=True,
        )
        yield [
            (text, tokenizer.decoder.decode(result.hypotheses[0]), result.scores[0])
            for text, result in zip(chunk, results, strict=True)
        ]

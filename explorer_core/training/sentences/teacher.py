"""French for the English-only text, from a larger model."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

import torch
from filelock import FileLock
from torch import Tensor
from tqdm import tqdm
from wordfreq import zipf_frequency

from explorer_core.training.recipe import Pair

TEACHER = "google-t5/t5-base"
_PROMPT = "translate English to French: "
_LONGEST_OUTPUT = 48
_LEAST_LOG_PROB = -0.3  # of the teacher's mean token; below it, many translations are wrong
_WORD = re.compile(r"[A-Za-z]+")
_WITH_A_GAP = re.compile(r"\w*<unk>\w*")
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


def translations(english: Sequence[str], work: Path, device: str) -> list[Pair]:
    """Translate ``english``, and keep the pairs that the teacher is fairly sure of.

    The folder ``work`` keeps every translation, so each is made only once.
    """
    folder = work / TEACHER.replace("/", "--")
    folder.mkdir(parents=True, exist_ok=True)
    notebook = folder / "translations.tsv"
    with FileLock(folder / "lock"):
        notebook.touch()
        known = _read(notebook)
        if new := [text for text in english if text not in known]:
            with notebook.open("a", encoding="utf-8") as file:
                for chunk in _translate(new, TEACHER, device):
                    file.write("".join(f"\n{x}\t{y}\t{score:.3f}\t." for x, y, score in chunk))
                    file.flush()
            known = _read(notebook)
    return [(text, known[text][0]) for text in english if known[text][1] >= _LEAST_LOG_PROB]


def with_missing_letters(french: str) -> str:
    """Put back the letters that T5 cannot write, where one of them makes a French word."""

    def spelled(word: re.Match[str]) -> str:
        letters = "ÀÇÊ" if word.start() == 0 and word[0].startswith("<") else "œïë"
        guesses = [word[0].replace("<unk>", letter) for letter in letters]
        best = max(guesses, key=lambda guess: zipf_frequency(guess, "fr"))
        return best if len(best) > 1 and zipf_frequency(best, "fr") >= 2 else word[0]

    opening = re.sub("^<unk> (?=[a-zà-ü])", "À ", french)
    return _WITH_A_GAP.sub(spelled, opening).replace("oeu", "œu")


def _read(notebook: Path) -> dict[str, tuple[str, float]]:
    """A row that a kill cut short lacks its last field."""
    rows = (line.split("\t") for line in notebook.read_text("utf-8", "replace").split("\n"))
    return {row[0]: (row[1], float(row[2])) for row in rows if len(row) == 4}


def _translate(
    english: Sequence[str], teacher: str, device: str
) -> Iterator[list[tuple[str, str, float]]]:
    """Translate greedily, and yield batches of the English, the French and its mean log p."""
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    on_gpu = device.startswith("cuda")
    size, dtype = (4096, torch.bfloat16) if on_gpu else (96, torch.float32)
    tokenizer = AutoTokenizer.from_pretrained(teacher)
    model = AutoModelForSeq2SeqLM.from_pretrained(teacher, dtype=dtype).to(device)
    best: list[Tensor] = []  # each step's highest log-probability, [row]

    def record(_: Tensor, logits: Tensor) -> Tensor:
        best.append(logits.amax(dim=-1) - logits.logsumexp(dim=-1))
        return logits

    by_length = sorted(english, key=len)
    for first in tqdm(range(0, len(by_length), size), desc="teacher", disable=None):
        batch = by_length[first : first + size]
        prompts = tokenizer([_PROMPT + text for text in batch], padding=True, return_tensors="pt")
        best.clear()
        output = model.generate(
            **prompts.to(device), max_new_tokens=_LONGEST_OUTPUT, logits_processor=[record]
        )[:, 1:]
        written = output != tokenizer.pad_token_id
        log_probs = torch.stack(best[: output.size(1)], dim=1)
        means = (log_probs * written).sum(dim=1) / written.sum(dim=1)
        # An output that was cut at the limit is never kept.
        means[(output != tokenizer.eos_token_id).all(dim=1)] = -torch.inf
        # <unk> stays in the text, where it marks a missing letter.
        texts = tokenizer.batch_decode(output.tolist(), clean_up_tokenization_spaces=False)
        french = [text.partition(tokenizer.eos_token)[0] for text in texts]
        yield list(zip(batch, french, means.tolist(), strict=True))

"""Pairs of inputs made ready to compare: the choice that they differ on, and matched tokens."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import compress

from explorer_core.analysis import typed_tokens
from explorer_core.analysis.progress import Progress, unreported
from explorer_core.decoding.inputs import Forced, as_read, clean, read_prefix, read_source
from explorer_core.decoding.notices import about_source
from explorer_core.decoding.search import Search
from explorer_core.errors import InputError
from explorer_core.models.model import Model
from explorer_core.probe import Edit
from explorer_core.text.tables.table import Row
from explorer_core.text.tokenizer import END, UNKNOWN
from explorer_core.text.words import changed, joined, visible, word_groups

Ids = tuple[int, ...]
UNMATCHED = -1
MOST_PAIRS = 200
ALIGNMENT_RULE = (
    "Inputs of unequal length are matched on the tokens that they share, and each stretch that "
    "differs is matched from its end. A token left without a partner keeps its own value."
)


@dataclass(frozen=True)
class Case:
    texts: tuple[str, str]  # the donor's and the receiver's
    donor: Ids
    receiver: Ids
    written: Ids  # the output before the choice, the same in both runs
    contrast: tuple[int, int]  # the donor's token and the receiver's


def align(donor: Sequence[int], receiver: Sequence[int]) -> list[int]:
    """For each of the receiver's positions, the donor's by ``ALIGNMENT_RULE``, or ``UNMATCHED``."""
    if len(donor) == len(receiver):
        return list(range(len(receiver)))
    partners = [UNMATCHED] * len(receiver)
    stretches = SequenceMatcher(None, donor, receiver, autojunk=False).get_opcodes()
    for _, donor_start, donor_end, start, end in stretches:
        shared = min(donor_end - donor_start, end - start)
        partners[end - shared : end] = range(donor_end - shared, donor_end)
    return partners


def differing(first: Sequence[object], second: Sequence[object]) -> tuple[range, range]:
    """What is left of each without the start and the end that they share."""
    shortest = min(len(first), len(second))
    start = next((at for at in range(shortest) if first[at] != second[at]), shortest)
    room = shortest - start
    end = next((back for back in range(room) if first[-1 - back] != second[-1 - back]), room)
    return range(start, len(first) - end), range(start, len(second) - end)


def unshared(own: Sequence[str], other: Sequence[str]) -> list[int]:
    """The tokens of ``own`` in its ``differing`` stretch, and in words that ``other`` lacks."""
    groups, others = word_groups(own), word_groups(other)
    words = [joined(own[group.start : group.stop]).strip() for group in groups]
    new = changed([joined(other[group.start : group.stop]).strip() for group in others], words)
    stretch = differing(own, other)[0]
    return [at for group in compress(groups, new) for at in group if at in stretch]


def greedy(
    model: Model, sources: Sequence[Ids], forced: Ids = (), edits: Sequence[Edit] = ()
) -> list[Ids]:
    """One batch, in the order given, so that an edit may treat each row differently."""
    search = Search(model, sources, forced=forced, edits=edits)
    deque(search, maxlen=0)
    return [tuple(beam.finished[0].ids()) for beam in search.beams]


def two_tokens(contrast: object) -> tuple[str, str]:
    match contrast:
        case (str() as first, str() as second):
            return first, second
    raise InputError("A contrast is two tokens, such as ('La', 'Le').")


def _parting(first: Ids, second: Ids) -> int | None:
    return next((at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b), None)


def _continued(model: Model, prefix: Forced, word: str) -> Ids:
    """After tokens, ``word`` is one more. After text, it is the next word, of any length."""
    if not isinstance(prefix, str) or (len(word) == 1 and model.tokenizer.unit == "character"):
        before = read_prefix(model, prefix).ids
        return (*before, typed_tokens.at_step(model, word, before))
    if not clean(word, "contrast"):
        raise InputError("Name both tokens of the contrast.")
    joins = model.tokenizer.unit == "character" or prefix.endswith(("'", "’", "-"))
    is_spaced = not prefix or prefix[-1].isspace() or word[0].isspace()
    space = "" if joins or is_spaced or word[0] in ".," else " "
    return read_prefix(model, f"{prefix}{space}{word}").ids


def _named_choice(model: Model, contrast: object, prefix: Forced) -> tuple[Ids, tuple[int, int]]:
    words = two_tokens(contrast)
    first, second = (_continued(model, prefix, word) for word in words)
    if (at := _parting(first, second)) is None:
        raise InputError(
            f"“{words[0][:30]}” and “{words[1][:30]}” start with the same tokens. Name two that "
            "differ, or add what follows the shorter."
        )
    if UNKNOWN in (first[at], second[at]):
        raise InputError(f"{model.name} cannot write “{words[first[at] != UNKNOWN][:30]}”.")
    return first[:at], (first[at], second[at])


def prepare(
    model: Model, pair: Sequence[str], contrast: object = None, prefix: Forced = ""
) -> Case:
    """With no ``contrast``, the choice is where the two greedy outputs first differ."""
    if isinstance(pair, str) or len(pair) != 2:
        raise InputError("Each pair is two inputs: (donor, receiver).")
    donor, receiver = (read_source(model, text).ids for text in pair)
    if END in (forced := read_prefix(model, prefix).ids):
        raise InputError("The prefix has ended, so no token follows it.")
    if contrast is not None:
        written, tokens = _named_choice(model, contrast, prefix)
    else:
        first, second = greedy(model, [donor, receiver], forced)
        if (at := _parting(first, second)) is None:
            raise InputError(
                f"Both inputs give “{model.tokenizer.text(first)[:60]}”. Change one of them, or "
                "name two tokens to compare."
            )
        written, tokens = first[:at], (first[at], second[at])
    return Case(
        (as_read(model, pair[0]), as_read(model, pair[1])), donor, receiver, written, tokens
    )


def of_rows(
    model: Model,
    rows: Sequence[Row],
    contrast: object = None,
    prefix: Forced = "",
    progress: Progress = unreported,
) -> tuple[list[Case], list[tuple[int, str]]]:
    """The cases of a table of donors and receivers, and the lines left out, with the cause."""
    if len(rows) > MOST_PAIRS:
        raise InputError(f"There are {len(rows):,} pairs. The limit is {MOST_PAIRS}.")
    found, problems = [], []
    for done, row in enumerate(rows):
        progress(done / len(rows))
        try:
            found.append(prepare(model, (row.source, row.target), contrast, prefix))
        except InputError as error:
            problems.append((row.line, str(error)))
    if not found:
        raise InputError("No pair can be compared. Line {}: {}".format(*problems[0]))
    return found, problems


def notices(model: Model, found: Sequence[Case]) -> list[str]:
    """What their traces would note of these cases' inputs, each notice once."""
    texts = dict.fromkeys(text for case in found for text in case.texts)
    each = (about_source(model, text, read_source(model, text)) for text in texts)
    return list(dict.fromkeys(notice for some in each for notice in some))


def choice_of(model: Model, case: Case) -> tuple[str, str]:
    """The donor's token and the receiver's, for reading."""
    first, second = (model.tokenizer.spell([*case.written, one])[-1] for one in case.contrast)
    return visible(first), visible(second)


def describe(model: Model, case: Case) -> str:
    first, second = choice_of(model, case)
    written = model.tokenizer.text(case.written)
    where = f"after “{'…' * (len(written) > 30)}{written[-30:]}”" if written else "at the start"
    return f"“{first}” against “{second}” {where}"

"""Text to token ids and back, by character or by SentencePiece's byte-pair pieces."""

import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Literal

import sentencepiece

from explorer_core.errors import InputError
from explorer_core.text.languages import Languages
from explorer_core.text.lexicon import Lexicon
from explorer_core.text.normalize import PLAIN_QUOTES, as_written, normalize
from explorer_core.text.scripts import count_words

PAD, UNKNOWN, START, END = range(4)
START_LABEL, END_LABEL = "⟨start⟩", "⟨end⟩"
PAD_LABEL, UNKNOWN_LABEL = "⟨pad⟩", "⟨?⟩"
OPENING_LABEL = "<s>"  # what BART puts before every text
UNFINISHED = "⋯"  # ends the label of a token that stops in the middle of a character
_SPECIAL_LABELS = (PAD_LABEL, UNKNOWN_LABEL, START_LABEL, END_LABEL)
LANGUAGE_LABEL = re.compile("⟨(?!pad|end)[a-z]{2,3}(_[A-Z][A-Za-z]{1,3})?⟩")  # such as ⟨fra_Latn⟩

Unit = Literal["character", "piece"]
SourceCase = Literal["keep", "lower", "usual"]


@dataclass(frozen=True)
class Tokens:
    """Ids, and labels that spell the text as typed. A word's first piece starts with a space."""

    ids: tuple[int, ...]
    labels: tuple[str, ...]

    def ended(self) -> "Tokens":
        return Tokens((*self.ids, END), (*self.labels, END_LABEL))

    def unknown_characters(self) -> list[str]:
        """Those that became the unknown token. One that was given as that token has none."""
        both = zip(self.ids, self.labels, strict=True)
        unknown = (label for id_, label in both if id_ == UNKNOWN and label != UNKNOWN_LABEL)
        return list(dict.fromkeys("".join(unknown)))


def fold_case(text: str, source_case: SourceCase, lexicon: Lexicon | None) -> str:
    """The source in the letter case that the model reads. The length never changes."""
    if source_case == "usual" and lexicon:
        return lexicon.truecase(text)
    if source_case == "lower":
        return "".join(character.lower()[0] for character in text)
    return text


def learn_pieces(texts: Iterable[str], unit: Unit, size: int, whole: Sequence[str] = ()) -> bytes:
    """A serialised SentencePiece model of at most ``size`` tokens, ``whole`` among them."""
    model = io.BytesIO()
    by_piece = unit == "piece"
    # Numbers are copied best digit by digit, with no token spent on the space before them.
    whole = [*whole, *(f" {digit}" for digit in range(10) if by_piece)]
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts),
        model_writer=model,
        model_type="bpe" if by_piece else "char",
        vocab_size=size,
        hard_vocab_limit=False,
        character_coverage=1.0,
        normalization_rule_name="identity",
        remove_extra_whitespaces=False,
        add_dummy_prefix=by_piece,
        split_digits=True,
        user_defined_symbols=[piece.replace(" ", "▁") for piece in whole],
        pad_id=PAD,
        unk_id=UNKNOWN,
        bos_id=START,
        eos_id=END,
        max_sentence_length=1 << 16,
        num_threads=1,
        minloglevel=2,
    )
    return model.getvalue()


class Vocabulary:
    """One for both sides of a model. Takes text that its ``normalize`` has already cleaned."""

    keeps_spelling = False  # it reads superscripts, joiners and the like as they are written
    languages: Languages | None = None  # of a model that is told them by a token

    def __init__(self, labels: tuple[str, ...], unit: Unit, lexicon: Lexicon | None) -> None:
        self.labels = labels
        self.unit = unit
        self.lexicon = lexicon
        self.id_of = {label: id_ for id_, label in enumerate(labels)}

    def __len__(self) -> int:
        return len(self.labels)

    def normalize(self, text: str) -> str:
        """The text as this model reads it."""
        return as_written(text) if self.keeps_spelling else normalize(text)

    @property
    def length_unit(self) -> str:
        return "characters" if self.unit == "character" else "words"

    def length(self, text: str) -> int:
        """As a reader would count it, in ``length_unit``."""
        if self.unit == "character":
            return len(text)
        return count_words(text) if self.keeps_spelling else len(text.split())

    def source(self, text: str) -> Tokens:
        raise NotImplementedError

    def target(self, text: str) -> Tokens:
        """Without the end token, so that it can serve as a prefix too."""
        raise NotImplementedError

    def notices(self, text: str, tokens: Tokens) -> list[str]:
        """How the ``tokens`` of ``text`` differ from it, apart from unknown characters."""
        return []

    def spell(self, ids: Sequence[int]) -> list[str]:
        """The labels of tokens that follow one another."""
        return [self.labels[id_] for id_ in ids]

    def unspell(self, labels: Sequence[str]) -> tuple[int, ...]:
        for label in labels:
            if label not in self.id_of:
                raise InputError(f"“{label}” is not one of the tokens of this model.")
        return tuple(self.id_of[label] for label in labels)

    def text(self, ids: Sequence[int]) -> str:
        return "".join(self.labels[id_] for id_ in ids if id_ != END).strip()


class Tokenizer(Vocabulary):
    """The vocabulary of a model that we trained."""

    def __init__(
        self,
        pieces: bytes,
        unit: Unit,
        source_case: SourceCase,
        lexicon: Lexicon | None,
        keeps_spelling: bool = False,
    ) -> None:
        self.pieces = pieces
        self.keeps_spelling = keeps_spelling
        self.source_case = source_case
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=pieces)
        learned = range(len(_SPECIAL_LABELS), self._processor.get_piece_size())
        labels = (self._processor.id_to_piece(id_).replace("▁", " ") for id_ in learned)
        super().__init__((*_SPECIAL_LABELS, *labels), unit, lexicon)
        self._plain_quotes = {
            curly: plain
            for curly, plain in PLAIN_QUOTES.items()
            if chr(curly) not in self.id_of and chr(plain) in self.id_of
        }

    def normalize(self, text: str) -> str:
        """Keyboards curl quotes unasked, so a model that knows only straight ones gets those."""
        return super().normalize(text.translate(self._plain_quotes))

    def source_ids(self, text: str) -> list[int]:
        return self.target_ids(fold_case(text, self.source_case, self.lexicon))

    def target_ids(self, text: str) -> list[int]:
        return [*self._processor.encode(text), END]

    def source(self, text: str) -> Tokens:
        return self._split(fold_case(text, self.source_case, self.lexicon), text).ended()

    def target(self, text: str) -> Tokens:
        return self._split(text, text)

    def _split(self, read: str, typed: str) -> Tokens:
        lengths = [len(piece) for piece in self._processor.encode(read, out_type=str)]
        typed = typed.rjust(sum(lengths))  # SentencePiece puts a space before the first word
        labels = (typed[a:b] for a, b in pairwise(accumulate(lengths, initial=0)))
        return Tokens(tuple(self._processor.encode(read)), tuple(labels))

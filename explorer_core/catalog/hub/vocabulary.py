"""A pretrained model's tokenizer, with our numbering of special tokens and readable labels."""

import codecs
import threading
from collections.abc import Sequence
from typing import Any

from tokenizers.decoders import ByteLevel
from transformers.convert_slow_tokenizer import bytes_to_unicode

from explorer_core.catalog.hub.kinds import BY_BYTE
from explorer_core.text.tokenizer import (
    END,
    END_LABEL,
    OPENING_LABEL,
    PAD,
    PAD_LABEL,
    UNFINISHED,
    UNKNOWN,
    UNKNOWN_LABEL,
    Tokens,
    Vocabulary,
)


def _byte_alphabet(tokenizer: Any) -> dict[str, int]:
    """Character of a piece -> the byte that it stands for. Empty if pieces are plain text."""
    if type(tokenizer).__name__ == BY_BYTE:
        return {chr(byte): byte for byte in range(256)}
    backend = getattr(tokenizer, "backend_tokenizer", None)
    if isinstance(getattr(backend, "decoder", None), ByteLevel):
        return {character: byte for byte, character in bytes_to_unicode().items()}
    return {}


def _renumbering(size: int, fixed: dict[int, int]) -> list[int]:
    """Our id -> the model's. The ids in ``fixed`` trade places, and all others stay."""
    theirs = list(range(size))
    for ours, wanted in fixed.items():
        at = theirs.index(wanted)
        theirs[ours], theirs[at] = theirs[at], theirs[ours]
    return theirs


class HubVocabulary(Vocabulary):
    """Padding, unknown and end get the ids that they have in our own models.

    So the decoding loop knows one numbering, and ``theirs`` translates at the module's door.
    """

    def __init__(self, tokenizer: Any, size: int) -> None:
        self._tokenizer, self._lock = tokenizer, threading.Lock()
        fixed = {
            PAD: tokenizer.pad_token_id,
            UNKNOWN: tokenizer.unk_token_id,
            END: tokenizer.eos_token_id,
        }
        self.theirs = _renumbering(size, fixed)
        self.ours = sorted(range(size), key=self.theirs.__getitem__)
        self._byte_of = _byte_alphabet(tokenizer)
        self.keeps_spelling = type(tokenizer).__name__ == BY_BYTE
        # What the tokenizer puts before every text: BART's <s>.
        self._opening = tuple(self.ours[id_] for id_ in tokenizer("").input_ids[:-1])
        self._special = {PAD: PAD_LABEL, UNKNOWN: UNKNOWN_LABEL, END: END_LABEL}
        self._special |= dict.fromkeys(self._opening, OPENING_LABEL)
        self._typed = {self.ours[id_] for id_ in tokenizer.added_tokens_decoder if id_ < size}
        pieces = {id_: piece for piece, id_ in tokenizer.get_vocab().items()}
        self._bytes = [
            self._spelling(ours, pieces.get(theirs, f"⟨unused {theirs}⟩"))
            for ours, theirs in enumerate(self.theirs)
        ]
        super().__init__(tuple(map(_label, self._bytes)), "piece", None)

    def _spelling(self, id_: int, piece: str) -> bytes:
        if id_ in self._special:
            return self._special[id_].encode()
        if id_ in self._typed:  # <mask> and <extra_id_0> stand for words
            return f" {piece.strip()}".encode()
        if self._byte_of and all(character in self._byte_of for character in piece):
            return bytes(map(self._byte_of.__getitem__, piece))
        return piece.replace("▁", " ").encode()

    def source(self, text: str) -> Tokens:
        with self._lock:
            return self._tokens(self._tokenizer.tokenize(text)).ended()

    def target(self, text: str) -> Tokens:
        if not text:
            return Tokens((), ())
        with self._lock:
            own = getattr(self._tokenizer, "spm_target", None)  # Marian splits each side its way
            pieces = own.encode(text, out_type=str) if own else self._tokenizer.tokenize(text)
            return self._tokens(pieces)

    def _ids(self, pieces: Sequence[str]) -> list[int]:
        bare = [piece.strip(" ") or piece for piece in pieces]  # <mask> brings the space before it
        return [self.ours[id_] for id_ in self._tokenizer.convert_tokens_to_ids(bare)]

    def _tokens(self, pieces: Sequence[str]) -> Tokens:
        typed = [OPENING_LABEL] * len(self._opening)
        for piece, id_ in zip(pieces, self._ids(pieces), strict=True):
            # A typed </s> is only text, so it is read a character at a time.
            typed += [*piece.strip()] if id_ in self._special and id_ != UNKNOWN else [piece]
        ids = (*self._opening, *self._ids(typed[len(self._opening) :]))
        labels = zip(ids, typed, self.spell(ids), strict=True)
        return Tokens(
            ids, tuple(a.replace("▁", " ") if id_ == UNKNOWN else b for id_, a, b in labels)
        )

    def spell(self, ids: Sequence[int]) -> list[str]:
        """A character split over several tokens shows in the last of them."""
        decoder, labels = codecs.getincrementaldecoder("utf-8")("replace"), []
        for id_ in ids:
            if id_ in self._special:
                decoder.reset()
            label = decoder.decode(self._bytes[id_])
            labels.append(label + UNFINISHED * bool(decoder.getstate()[0]))
        return labels

    def unspell(self, labels: Sequence[str]) -> tuple[int, ...]:
        ids: list[int] = []
        begun = ""
        for label in labels:
            if label.endswith(UNFINISHED):
                begun += label
            elif begun and label not in self._special.values():
                with self._lock:
                    whole = (begun + label).replace(UNFINISHED, "")
                    ids += self._ids(self._tokenizer.tokenize(whole))
                begun = ""
            else:
                ids += super().unspell([label])
                begun = ""
        return tuple(ids)

    def text(self, ids: Sequence[int]) -> str:
        written = (id_ for id_ in ids if id_ == UNKNOWN or id_ not in self._special)
        return b"".join(self._bytes[id_] for id_ in written).decode(errors="replace").strip()


def _label(spelling: bytes) -> str:
    try:
        return spelling.decode()
    except UnicodeDecodeError:
        return f"⟨part of a character, {spelling.hex()}⟩"

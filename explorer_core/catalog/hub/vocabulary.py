"""A pretrained model's tokenizer, with our numbering of special tokens and readable labels.

The tokenizer gets each text as it was typed, and writes each output's text. Only the labels of
single tokens are ours.
"""

import codecs
import copy
import re
import threading
import unicodedata
from collections.abc import Sequence
from itertools import groupby
from typing import Any, Self

from tokenizers.decoders import ByteLevel
from transformers.convert_slow_tokenizer import bytes_to_unicode

from explorer_core.catalog.hub.folders import BY_BYTE
from explorer_core.errors import InputError
from explorer_core.text.languages import Languages
from explorer_core.text.normalize import normalize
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
from explorer_core.text.words import quoted_list

_SURROGATE = re.compile("[\ud800-\udfff]")
_LANGUAGE_TOKEN = re.compile("__([a-z]{2,3})__|([a-z]{2}_[A-Z]{2}|[a-z]{3}_[A-Z][a-z]{3})")


def _language_tokens(tokenizer: Any, size: int) -> dict[str, str]:
    """Code -> its token, as M2M100 ("__fr__"), mBART ("fr_XX") or NLLB ("fra_Latn") spells it."""
    if not hasattr(tokenizer, "src_lang"):
        return {}
    listed = getattr(tokenizer, "lang_token_to_id", None) or tokenizer.get_added_vocab()
    matches = (_LANGUAGE_TOKEN.fullmatch(token) for token, id_ in listed.items() if id_ < size)
    return {found[1] or found[2]: found[0] for found in matches if found}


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

    keeps_spelling = True

    def __init__(self, tokenizer: Any, size: int, may_start_with_language: bool = False) -> None:
        self._tokenizer, self._lock = tokenizer, threading.Lock()
        fixed = {
            PAD: tokenizer.pad_token_id,
            UNKNOWN: tokenizer.unk_token_id,
            END: tokenizer.eos_token_id,
        }
        self.theirs = _renumbering(size, fixed)
        self.ours = sorted(range(size), key=self.theirs.__getitem__)
        self._byte_of = _byte_alphabet(tokenizer)
        around = [self.ours[id_] for id_ in tokenizer("").input_ids]
        self._adds_end = END in around
        end = around.index(END) if self._adds_end else len(around)
        # What the tokenizer puts around every text: BART's <s> before it, or a language's code.
        self._opening, self._closing = tuple(around[:end]), tuple(around[end + 1 :])
        self._target_opening = self._opening
        self.starts_with_language = may_start_with_language and bool(self._closing)
        tokens = _language_tokens(tokenizer, size)
        self.language_ids = {
            code: self.ours[tokenizer.convert_tokens_to_ids(token)]
            for code, token in tokens.items()
        }
        if tokens:
            self.languages = Languages(
                tuple(sorted(tokens)), tokenizer.src_lang, tokenizer.tgt_lang or ""
            )
        self._special = {PAD: PAD_LABEL, UNKNOWN: UNKNOWN_LABEL, END: END_LABEL}
        self._special |= dict.fromkeys((*self._opening, *self._closing), OPENING_LABEL)
        self._special |= {id_: f"⟨{code}⟩" for code, id_ in self.language_ids.items()}
        self._unwritten = self._special.keys() - {UNKNOWN}  # no part of any text
        added = tokenizer.added_tokens_decoder.items()
        self._added = {self.ours[id_]: token for id_, token in added if id_ < size}
        pieces = {self.ours[id_]: text for text, id_ in tokenizer.get_vocab().items() if id_ < size}
        pieces |= {self.language_ids[code]: token for code, token in tokens.items()}
        self._reserved = [pieces[id_] for id_ in sorted(self._unwritten)]
        self._unused = set(range(size)) - pieces.keys()  # T5's table has spare rows
        self._bytes = [
            self._spelling(ours, pieces.get(ours, f"⟨unused {theirs}⟩"))
            for ours, theirs in enumerate(self.theirs)
        ]
        super().__init__(tuple(map(_label, self._bytes)), "piece", None)

    def in_languages(self, languages: Languages) -> Self:
        """A copy that puts these codes around its texts, and shares everything else."""
        changed = copy.copy(self)
        changed.languages, source = languages, (self.language_ids[languages.source],)
        changed._opening, changed._closing = ((), source) if self._closing else (source, ())
        # Where none is chosen, transformers gives a target the source's code too.
        target = (self.language_ids[languages.target or languages.source],)
        changed._target_opening = () if self.starts_with_language else target
        return changed

    def _spelling(self, id_: int, piece: str) -> bytes:
        if id_ in self._special:
            return self._special[id_].encode()
        if added := self._added.get(id_):  # <mask> and <extra_id_0> stand for words
            return (f" {piece.strip()}" if added.special else piece.replace("▁", " ")).encode()
        if self._byte_of and all(character in self._byte_of for character in piece):
            return bytes(map(self._byte_of.__getitem__, piece))
        return piece.replace("▁", " ").encode()

    def normalize(self, text: str) -> str:
        return text

    def source(self, text: str) -> Tokens:
        tokens = self._tokens(text, is_target=False).ended()
        return Tokens((*tokens.ids, *self._closing), (*tokens.labels, *self.spell(self._closing)))

    def target(self, text: str) -> Tokens:
        return self._tokens(text, is_target=True)

    def _encode(self, text: str, is_target: bool) -> list[tuple[int, str]]:
        """Our id and the tokenizer's piece for each token, with nothing put around them."""
        if _SURROGATE.search(text):
            raise InputError("The text holds a byte that is no character. Give it in UTF-8.")
        tokenizer = self._tokenizer
        is_target = is_target and not self.languages  # whose sides differ only in their codes
        with self._lock:
            if tokenizer.is_fast:
                side = "text_target" if is_target else "text"
                encoding = tokenizer(**{side: text}, add_special_tokens=False)
                ids, pieces = encoding.input_ids, encoding.tokens()
            else:
                pieces = _pieces_in_python(tokenizer, text, is_target)
                ids = tokenizer.convert_tokens_to_ids(pieces)
        for id_, piece in zip(ids, pieces, strict=True):
            if id_ >= len(self.ours):
                raise InputError(
                    f"This model cannot read “{piece.strip()}”: its tokenizer has that token, "
                    "but its weights have no embedding for it."
                )
        return [(self.ours[id_], piece) for id_, piece in zip(ids, pieces, strict=True)]

    def _tokens(self, text: str, is_target: bool) -> Tokens:
        opening = self._target_opening if is_target else self._opening
        read = [(id_, self._special[id_]) for id_ in opening]
        for id_, piece in self._encode(text, is_target):
            if id_ in self._unwritten:  # a typed </s> is only text, read a character at a time
                characters = [*piece.strip()]
                theirs = self._tokenizer.convert_tokens_to_ids(characters)
                read += zip([self.ours[one] for one in theirs], characters, strict=True)
            else:
                read.append((id_, piece))
        ids = tuple(id_ for id_, _ in read)
        labels, searched = self.spell(ids), 0
        for at, (id_, piece) in enumerate(read):
            if id_ == UNKNOWN and piece.strip() != self._tokenizer.unk_token:
                labels[at] = piece.replace("▁", " ")
            elif id_ in self._added and (start := text.find(piece, searched)) >= 0:
                # SentencePiece drops the space before an added token, but the word began there.
                searched = start + len(piece)
                shown = labels[at - 1][-1:] + labels[at][:1]
                if id_ != UNKNOWN and text[:start].endswith(" ") and " " not in shown:
                    labels[at] = f" {labels[at]}"
        return Tokens(ids, tuple(labels))

    def notices(self, text: str, tokens: Tokens) -> list[str]:
        notices = []
        if typed := [token for token in self._reserved if token in text]:
            notices.append(
                f"A typed {quoted_list(typed)} is read as plain text here, and not as the special "
                "token that transformers would make of it."
            )
        read = "".join(tokens.labels) + self._tokenizer.unk_token * (UNKNOWN in tokens.ids)
        lost = set(unicodedata.normalize("NFC", text)) - set(unicodedata.normalize("NFC", read))
        if changed := sorted(filter(normalize, lost)):  # but not spaces, nor what is invisible
            notices.append(f"The model's tokenizer respells or drops {quoted_list(changed)}.")
        if "\n" in lost and "\n" in text.strip():
            notices.append("The model's tokenizer keeps no line breaks.")
        if not self._adds_end and tokens.ids[-1:] == (END,):
            notices.append("The text gets an end token here, though its tokenizer adds none.")
        return notices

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
                whole = (begun + label).replace(UNFINISHED, "")
                ids += (id_ for id_, _ in self._encode(whole, is_target=True))
                begun = ""
            else:
                ids += super().unspell([label])
                begun = ""
        return tuple(ids)

    def text(self, ids: Sequence[int]) -> str:
        """The tokenizer's own text. What the model wrote stays, even <unk> or <extra_id_0>."""
        written, parts = (id_ for id_ in ids if id_ not in self._unwritten), []
        for is_unused, run in groupby(written, key=self._unused.__contains__):
            if is_unused:
                parts += [self.labels[id_] for id_ in run]
            else:
                with self._lock:
                    parts.append(self._tokenizer.decode([self.theirs[id_] for id_ in run]))
        return " ".join(parts)


def _pieces_in_python(tokenizer: Any, text: str, is_target: bool) -> list[str]:
    """Split as a call of the tokenizer would. That call gives only ids, and no unknown's text."""
    if not (is_target and hasattr(tokenizer, "_switch_to_target_mode")):
        return tokenizer.tokenize(text)
    tokenizer._switch_to_target_mode()  # Marian splits each side its own way
    try:
        return tokenizer.tokenize(text)
    finally:
        tokenizer._switch_to_input_mode()


def _label(spelling: bytes) -> str:
    try:
        return spelling.decode()
    except UnicodeDecodeError:
        return f"⟨part of a character, {spelling.hex()}⟩"

"""The source words that a model saw in training, each in its usual letter case."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

WORD = re.compile(r"[^\W\d_]+")  # breaks at vowel signs, as the word lists of format 1 do
_SENTENCE_BREAK = re.compile(r'[.!?:]\s|"$')


def _words(text: str, pattern: re.Pattern[str]) -> Iterator[tuple[re.Match[str], bool]]:
    """Each word, and whether it opens a sentence, where a capital says nothing about it."""
    end = 0
    for word in pattern.finditer(text):
        yield word, end == 0 or bool(_SENTENCE_BREAK.search(text, end, word.start()))
        end = word.end()


class Lexicon:
    def __init__(self, spellings: Iterable[str], word: re.Pattern[str] = WORD) -> None:
        self._word = word
        self.usual = {spelling.lower(): spelling for spelling in spellings}

    @classmethod
    def count(cls, texts: Iterable[str], word: re.Pattern[str] = WORD) -> "Lexicon":
        votes: dict[str, Counter[str]] = defaultdict(Counter)
        for text in texts:
            for match, opens_sentence in _words(text, word):
                spelling = match[0]
                lower = spelling.lower()
                if opens_sentence:
                    votes[lower][lower] += 0
                else:
                    votes[lower][spelling] += 1
        return cls(sorted(spellings.most_common(1)[0][0] for spellings in votes.values()), word)

    def __contains__(self, word: str) -> bool:
        return word.lower() in self.usual

    def unseen(self, text: str) -> list[tuple[int, int]]:
        """The character spans of the words that training never showed."""
        return [word.span() for word in self._word.finditer(text) if word[0] not in self]

    def truecase(self, text: str) -> str:
        """Respell words in their usual case, character for character.

        A capital inside an ordinarily typed sentence is evidence ("Bill", not "bill") and stays.
        """
        spaced = [word for word in text.split() if len(word) > 1 and word[0].isalpha()]
        is_headline = len(spaced) > 2 and all(word[0].isupper() for word in spaced)
        capitals_mean_something = not is_headline and not text.isupper()
        characters = list(text)
        for match, opens_sentence in _words(text, self._word):
            word = match[0]
            if word.istitle() and capitals_mean_something and not opens_sentence:
                continue
            spelling = self.usual.get(word.lower(), word.title() if word.isupper() else word)
            if len(spelling) == len(word):
                characters[match.start() : match.end()] = spelling
        return "".join(characters)

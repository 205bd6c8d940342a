"""The languages of a multilingual model: their codes, their names, and the pair in use."""

from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cache

from babel import Locale
from babel.core import get_global

from explorer_core.errors import InputError, expect


def _short(code: str) -> str:
    """The language alone, in two letters where it has them: "fra_Latn" and "fr_XX" give "fr"."""
    language = code.partition("_")[0]
    return get_global("language_aliases").get(language, language).partition("_")[0]


@cache
def english_name(code: str) -> str:
    """Such as "French". A code that CLDR does not know stands for itself."""
    return Locale("en").languages.get(_short(code), code)


@dataclass(frozen=True)
class Languages:
    codes: tuple[str, ...]  # as the model's tokenizer spells them
    source: str
    target: str  # empty while the model is left to pick one

    def matching(self, typed: str) -> list[str]:
        """The codes that ``typed`` may mean: itself, another model's code, or an English name."""
        wanted = typed.strip().replace("-", "_").strip("_").casefold()
        exact = [code for code in self.codes if code.casefold() == wanted]
        named = (code for code in self.codes if english_name(code).casefold() == wanted)
        # Another script's code must not stand in, but "fr_XX" and "fr-CA" name none.
        has_script = len(wanted.partition("_")[2]) == 4
        same = (
            code
            for code in self.codes
            if _short(code) == _short(wanted) and not (has_script and len(code) > len("fr_XX"))
        )
        return exact or list(named) or list(same)

    def find(self, typed: str) -> str:
        """The one code that ``typed`` means."""
        found = self.matching(expect(typed, str, "A language is a code or a name"))
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(f"“{typed}” may mean {' or '.join(found)}. Give the code.")
        by_name = {english_name(code): code for code in self.codes}
        close = get_close_matches(typed[:40], [*self.codes, *by_name]) or self.codes[:3]
        offered = ", ".join(dict.fromkeys(by_name.get(one, one) for one in close))
        raise InputError(
            f"“{typed[:40]}” is not one of this model's {len(self.codes)} languages, which have "
            f"codes such as {offered}."
        )

    def changed(self, source: str | None, target: str | None) -> "Languages":
        """With these two in use. An empty one stays as it is."""
        return replace(
            self,
            source=self.find(source) if source else self.source,
            target=self.find(target) if target else self.target,
        )

"""The models that this server offers, loaded once and shared by every visitor."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from cachetools import LRUCache, TTLCache

from explorer_core import tasks
from explorer_core.catalog import cards, half_weights, loading
from explorer_core.catalog.hub import store
from explorer_core.cooperative import cached
from explorer_core.errors import InputError, for_visitors
from explorer_core.models.base import Trainable
from explorer_core.models.model import Model
from explorer_core.tasks import Task, pretrained
from explorer_core.ui.state import hosting

_offers: TTLCache[object, object] = TTLCache(2, ttl=2)
_loaded: dict[str, tuple[object, Model | str]] = {}  # name -> files' stamp, and model or error


@dataclass(frozen=True)
class Offer:
    """A model in the picker. A pretrained one is opened only when someone chooses it."""

    name: str
    task: Task
    model: Model | None = None
    folder: Path | None = None  # of a pretrained model, unless it comes from the hub

    @property
    def title(self) -> str:
        return title(self.model) if self.model else self.name.rpartition("/")[2]

    @property
    def architecture(self) -> type | None:
        return type(self.model.network) if self.model else None

    @property
    def generation(self) -> int:
        """Sorts our own models, oldest architecture first."""
        known: list[object] = list(loading.ARCHITECTURES.values())
        return known.index(self.architecture) if self.model else 0

    def open(self) -> Model:
        """Never downloads."""
        if self.model:
            return self.model
        if folder := self.folder or store.on_disk(self.name):
            return _pretrained(self.name, folder)
        raise store.NotDownloaded(self.name)


@cached(LRUCache(16))
def _pretrained(name: str, folder: Path) -> Model:
    return loading.load_pretrained(name, folder, evictable=True)


def _pretrained_task(name: str, folder: Path | None) -> Task:
    """Without opening the model, which takes seconds."""
    family = store.family_of(name, folder)
    return pretrained.TASKS[family.task] if family else pretrained.Pretrained()


def _open(name: str, folder: Path) -> Model | str:
    try:
        model = replace(loading.load(folder), name=name)
        cards.check(model)
    except InputError as error:
        return f"{name} could not be loaded: {for_visitors(error)}"
    if isinstance(model.network, Trainable):
        half_weights.pack(model.network)
    return model


@cached(LRUCache(1024))
def _without_samples(model: Model) -> Model:
    """Visitors share every model and cache, so a user's rows are hidden from all of them alike."""
    return model if tasks.of(model).bundled else replace(model, samples=tuple)


def available() -> tuple[dict[str, Offer], list[str]]:
    """The offers by name, and a message for each damaged folder. A changed folder is reloaded."""
    return _available(hosting.is_shared(), len(store.ADDED))


@cached(_offers)
def _available(is_shared: bool, added: int) -> tuple[dict[str, Offer], list[str]]:
    """``added`` is only a part of the key, so that an added model is listed at once."""
    listed, offers, damaged = loading.listed(), {}, []
    for name in _loaded.keys() - listed.keys():
        del _loaded[name]
    for name, folder in listed.items():
        if folder is None or store.is_pretrained_folder(folder):
            offers[name] = Offer(name, _pretrained_task(name, folder), folder=folder)
            continue
        stamp = [(path, path.lstat().st_mtime_ns) for path in sorted(folder.glob("*.*"))]
        if name not in _loaded or _loaded[name][0] != stamp:
            _loaded[name] = stamp, _open(name, folder)
        if isinstance(result := _loaded[name][1], Model):
            shown = _without_samples(result) if is_shared else result
            offers[name] = Offer(name, tasks.of(shown), shown)
        else:
            damaged.append(result)
    return offers, damaged


def model(name: str) -> Model:
    if offer := available()[0].get(name):
        return offer.open()
    raise InputError(f"The model {name} is not available.")


@cached(LRUCache(64))
def in_languages(model: Model, languages: tuple[str, str]) -> Model:
    """The model in a view's languages. On a page it always has a target, by default French."""
    model = loading.in_languages(model, *languages)
    if not (now := model.tokenizer.languages) or now.target:
        return model
    usual = (*now.matching("French"), *now.matching("English"), *now.codes)
    return loading.in_languages(model, None, next(one for one in usual if one != now.source))


def add(typed: str) -> str:
    """List a hub id or a folder until the server stops, and give its name in the list."""
    name = re.sub(r"^https?://(huggingface|hf)\.co/", "", typed.strip().strip("\"'“”")).rstrip("/")
    if not name or "\0" in name:
        raise InputError("Type a hub id, such as google/flan-t5-base, or a folder's path.")
    folder = None if store.is_hub_id(name) else Path(name).expanduser().resolve()
    if folder:
        loading.load(folder)
    elif files := store.on_disk(name):
        loading.load_pretrained(name, files)
    else:
        store.check(name)

    if not _listed_as(name, folder):
        store.ADDED.append(str(folder or name))
    return _listed_as(name, folder) or name


def _listed_as(name: str, folder: Path | None) -> str:
    for listed, place in loading.listed().items():
        if place.resolve() == folder if place else listed == name:
            return listed
    return ""


def of_task(task: str) -> list[Offer]:
    """Oldest architecture first."""
    same = (offer for offer in available()[0].values() if offer.task.name == task)
    return sorted(same, key=lambda offer: offer.generation)


def stand_ins(chosen: Model) -> list[Model]:
    """Our own models that can read the same input."""
    return [offer.model for offer in of_task(tasks.of(chosen).compared_with) if offer.model]


def family(chosen: Model) -> list[Model]:
    """What a model is shown beside: the three generations, or the recurrent line."""
    others = [offer.model for offer in of_task(chosen.task) if offer.model]
    if chosen.name in loading.RECURRENT_LINE:
        return [other for other in others if other.sites.fixed_context]
    return [other for other in others if other.name not in loading.RECURRENT_LINE] or [chosen]


def title(model: Model) -> str:
    return model.network.short_title if model.name in loading.BUNDLED else model.name


def colours(models: list[Model]) -> dict[str, str]:
    return {title(model): model.network.colour for model in models}

"""The ``app`` and ``models`` commands."""

import os
import runpy
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from explorer_core.catalog import cards, loading
from explorer_core.catalog.hub import store
from explorer_core.cli.common import Commands, command, say
from explorer_core.course import shelf
from explorer_core.errors import InputError
from explorer_core.limits import PUBLIC_VARIABLE
from explorer_core.text.numbers import out_of_100


def add_model_options(parser: ArgumentParser) -> None:
    parser.add_argument("--models", type=Path, metavar="DIR", help="a folder of your own models")
    parser.add_argument(
        "--hub",
        action="append",
        default=[],
        metavar="ID",
        help="repeatable: also offer this T5, BART or Marian model, by hub id or folder",
    )


def register(commands: Commands) -> None:
    serving, listing = command(commands, "app", app), command(commands, "models", models)
    for parser in (serving, listing):
        add_model_options(parser)
    listing.add_argument(
        "--download",
        nargs="*",
        metavar="ID",
        help="fetch these hub models or, given none, all that the app can use",
    )
    serving.add_argument(
        "--lessons", type=Path, metavar="DIR", help="a folder of your own lessons (docs/lessons.md)"
    )
    serving.add_argument("--port", type=int, help="default: 8501, or the next free one")
    serving.add_argument("--address", help="default: this computer only; 0.0.0.0 opens it to all")
    serving.add_argument(
        "--public", action="store_true", help="for strangers: no downloads and no lab training"
    )


def use_models(options: Namespace) -> None:
    folders = [Path(name).expanduser() for name in options.hub if not store.is_hub_id(name)]
    for folder in filter(None, [options.models, *folders]):
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder.")
    if options.models:
        os.environ[loading.MODELS_VARIABLE] = str(options.models.resolve())
    os.environ[store.HUB_VARIABLE] = ",".join([os.getenv(store.HUB_VARIABLE, ""), *options.hub])


def app(options: Namespace) -> None:
    """Start the explorer."""
    use_models(options)
    if options.lessons:
        if not options.lessons.is_dir():
            raise InputError(f"{options.lessons} is not a folder.")
        os.environ[shelf.LESSONS_VARIABLE] = str(options.lessons.resolve())
        say(*shelf.offered()[1])
    if options.public:
        os.environ[PUBLIC_VARIABLE] = "1"
    settings = {"port": options.port, "address": options.address}
    flags = [f"--server.{name}={value}" for name, value in settings.items() if value is not None]
    script = str(loading.ROOT / "app.py")
    # In this process, which has spent seconds on importing PyTorch already.
    sys.argv = ["streamlit", "run", script, *flags]
    runpy.run_module("streamlit", run_name="__main__")


def _download(names: list[str]) -> None:
    for name in names:
        if not store.is_hub_id(name):
            raise InputError(f"'{name}' is not a hub id, such as {store.T5}.")
        if not store.on_disk(name):
            print(f"Downloading {name}", file=sys.stderr)
            store.download(name)


def models(options: Namespace) -> None:
    """List the models, or download the pretrained ones."""
    use_models(options)
    listed = loading.listed()
    from_hub = [*(name for name in listed if not listed[name]), store.ENCODER, store.DECODER]
    if options.download is not None:
        _download(options.download or from_hub)
    for name, folder in (listed | dict.fromkeys(from_hub)).items():
        if folder is None or store.is_pretrained_folder(folder):
            size = f" ({store.MEGABYTES[name]} MB)" if name in store.MEGABYTES else ""
            state = "on disk" if folder or store.on_disk(name) else f"not downloaded{size}"
            print(f"{name:<19} pretrained, {state}")
            continue
        try:
            model = loading.load(folder)
            scores = cards.read(model, "metrics").get("scores", {})
        except InputError as error:
            print(error, file=sys.stderr)
            continue
        headline = [
            f"{test}: {measure} {out_of_100(figure['value'])}"
            for test, figures in list(scores.items())[:2]
            for measure, figure in list(figures.items())[:1]
        ]
        size = f"{model.network.parameter_count() / 1e6:.2f} M"
        print(f"{name:<19} {model.network.title:<29} {size:>7}  {', '.join(headline)}".rstrip())

"""Derive finished sentence models' glossary and threshold of doubt again, without training."""

import argparse
import json
from pathlib import Path

from explorer_core.catalog import cards, loading
from explorer_core.training.sentences import doubt
from explorer_core.training.sentences.glosses import derive_glossary
from explorer_core.training.sentences.mixture import Mixture
from explorer_core.training.sentences.stages import MOST_TAUGHT


def main() -> None:
    parser = argparse.ArgumentParser(prog=f"python -m {__package__}.regloss", description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--data", type=Path, required=True, help="the corpora")
    parser.add_argument(
        "--teacher", type=Path, help="training's teacher.checkpoint; default: beside the first"
    )
    options = parser.parse_args()
    models = [loading.load(folder) for folder in options.folders]
    work = options.teacher or options.folders[0].resolve().with_name("teacher.checkpoint")
    mixture = Mixture(options.data, MOST_TAUGHT, work)
    words = derive_glossary(mixture.originals, mixture.lexicon)
    for folder, model in zip(options.folders, models, strict=True):
        content = {"format_version": loading.FORMAT_VERSION, "words": words}
        loading.write_json(folder / "glossary.json", content)
        if metrics := cards.read(model, "metrics"):  # otherwise `evaluate` will measure it
            metrics["unsure"] = doubt.on_corpora(model, options.data, "test")
            loading.write_json(folder / "metrics.json", metrics)
            print(model.name, json.dumps(metrics["unsure"]))


if __name__ == "__main__":
    main()

"""t5-small here, against transformers' ``generate()`` and against BertViz."""

import json
from functools import partial
from itertools import islice
from statistics import median
from typing import Any

import torch
import transformers
from bertviz import model_view

import explorer_core as ex
from benchmarks.measuring import TWENTY_WORDS, by_turns, milliseconds, report, sentences
from benchmarks.pages import first_token, visiting
from benchmarks.serving import chromium, serving
from explorer_core.catalog.hub import store
from explorer_core.figures import scripts
from explorer_core.figures.player import packing
from explorer_core.tasks.pretrained import T5_PREFIX


def main() -> None:
    model, folder, text = ex.load(store.T5), store.on_disk(store.T5), T5_PREFIX + TWENTY_WORDS
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    module = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder, attn_implementation="eager")

    def generate(text: str = text) -> Any:
        source = tokenizer(text, return_tensors="pt")
        settings = {"output_attentions": True, "return_dict_in_generate": True}
        return module.generate(**source, max_new_tokens=100, **settings)

    @torch.inference_mode()
    def bertviz() -> str:
        """As its documentation does it: generate, then one pass for the square matrices."""
        source = tokenizer(text, return_tensors="pt").input_ids
        written = module.generate(source, max_new_tokens=100)[:, :-1]
        found = module(source, decoder_input_ids=written, output_attentions=True)
        return model_view(
            encoder_attention=found.encoder_attentions,
            decoder_attention=found.decoder_attentions,
            cross_attention=found.cross_attentions,
            encoder_tokens=tokenizer.convert_ids_to_tokens(source[0]),
            decoder_tokens=tokenizer.convert_ids_to_tokens(written[0]),
            html_action="return",
        ).data

    def view() -> str:
        data = packing.pack(ex.decode(model, text), whole=False)
        return json.dumps(data) + scripts.script(scripts.FILES["player"]) + scripts.STYLE

    ours, theirs, viewed, rival = by_turns(
        15, lambda: ex.decode(model, text), generate, view, bertviz
    )
    report("generate(output_attentions=True)", theirs, "ms")
    report("full trace", ours, "ms", theirs)
    report("generate() and BertViz's model_view", rival, "ms")
    report("text to the player's data", viewed, "ms", 0.85 * rival)
    size = len(bertviz().encode()) / 1000
    report("BertViz's HTML", size, "kB")
    report("the player's data and code", len(view().encode()) / 1000, "kB", size / 5)

    with serving() as server, chromium() as browser:
        page = visiting(browser, server, model=store.T5)
        texts = [T5_PREFIX + text for text in islice(sentences(0), 11)]
        rounds = [(first_token(page, one), milliseconds(partial(generate, one))) for one in texts]
    shown, whole = map(median, zip(*rounds[1:], strict=True))
    report("generate() on ten new sentences", whole, "ms")
    report("Enter to first token on screen, on the same", shown, "ms", whole / 3)

"""Folders of each family's models with random weights, made without a network."""

import io
import json

import sentencepiece
import torch
import transformers as hf
from tokenizers.pre_tokenizers import ByteLevel

LETTERS = "abcdef"
SIZES = {
    "d_model": 16, "encoder_layers": 2, "decoder_layers": 3, "encoder_ffn_dim": 24,
    "decoder_ffn_dim": 24, "encoder_attention_heads": 2, "decoder_attention_heads": 4,
    "init_std": 0.4,
}  # fmt: skip


def t5(folder):
    pieces = ["<pad>", "</s>", "<unk>", "▁", *LETTERS, "▁a", "be", "/", "s", ">"]
    tokenizer = hf.T5Tokenizer(vocab=[(piece, -1.0) for piece in pieces], extra_ids=2)
    sizes = {"d_model": 16, "d_kv": 4, "d_ff": 24, "num_layers": 2, "num_heads": 4}
    config = hf.T5Config(vocab_size=len(tokenizer) + 3, decoder_start_token_id=0, **sizes)
    module = hf.T5ForConditionalGeneration(config)
    for parameter in module.parameters():
        parameter.data += 0.3 * torch.randn_like(parameter)
    return tokenizer, module, {}


def bart(folder):
    pieces = ["<s>", "<pad>", "</s>", "<unk>", *sorted(ByteLevel.alphabet()), "Ġa", "be", "<mask>"]
    vocabulary = {piece: id_ for id_, piece in enumerate(pieces)}
    tokenizer = hf.BartTokenizer(vocab=vocabulary, merges=[("Ġ", "a"), ("b", "e")])
    module = hf.BartForConditionalGeneration(hf.BartConfig(vocab_size=len(pieces), **SIZES))
    return tokenizer, module, {"forced_bos_token_id": 0, "no_repeat_ngram_size": 2, "min_length": 4}


def sentencepiece_model():
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(["abc def", "fed cba"]),
        model_writer=model,
        model_type="char",
        minloglevel=2,
    )
    return model.getvalue()


def marian(folder):
    pieces = ["</s>", "<unk>", "▁", *LETTERS, "<pad>"]
    files = [folder / name for name in ("source.spm", "target.spm", "vocab.json")]
    for file in files[:2]:
        file.write_bytes(sentencepiece_model())
    files[2].write_text(json.dumps({piece: id_ for id_, piece in enumerate(pieces)}))
    pad = len(pieces) - 1
    special = {"pad_token_id": pad, "decoder_start_token_id": pad, "eos_token_id": 0}
    config = hf.MarianConfig(vocab_size=len(pieces), scale_embedding=True, **special, **SIZES)
    settings = {"bad_words_ids": [[pad]], "repetition_penalty": 1.5}
    return hf.MarianTokenizer(*map(str, files)), hf.MarianMTModel(config), settings


def byt5(folder):
    sizes = {"d_model": 16, "d_kv": 4, "d_ff": 24, "num_layers": 2, "num_heads": 4}
    config = hf.T5Config(vocab_size=384, decoder_start_token_id=0, **sizes)
    return hf.ByT5Tokenizer(), hf.T5ForConditionalGeneration(config), {}


def mt5(folder):
    tokenizer, _, _ = t5(folder)
    sizes = {"d_model": 16, "d_kv": 4, "d_ff": 24, "num_layers": 2, "num_heads": 4}
    module = hf.MT5ForConditionalGeneration(hf.MT5Config(vocab_size=len(tokenizer), **sizes))
    module.lm_head.weight = torch.nn.Parameter(0.3 * torch.randn_like(module.lm_head.weight))
    return tokenizer, module, {}


FAIRSEQ = ["<s>", "<pad>", "</s>", "<unk>", "▁", *LETTERS]


def mbart(folder):
    """As mbart-large-en-ro: a language's code comes last, and the decoder starts from one."""
    tokenizer = hf.MBartTokenizer(vocab=[(piece, -1.0) for piece in FAIRSEQ], tgt_lang="ro_RO")
    config = hf.MBartConfig(vocab_size=len(tokenizer), scale_embedding=True, **SIZES)
    start = {"decoder_start_token_id": tokenizer.convert_tokens_to_ids("ro_RO")}
    return tokenizer, hf.MBartForConditionalGeneration(config), start


def in_french(tokenizer, token):
    return {"forced_bos_token_id": tokenizer.convert_tokens_to_ids(token)}


def mbart50(folder):
    pieces = ["<unk>", "<s>", "</s>", "▁", *LETTERS]
    tokenizer = hf.MBart50Tokenizer(vocab=[(piece, -1.0) for piece in pieces], tgt_lang="fr_XX")
    config = hf.MBartConfig(vocab_size=len(tokenizer), decoder_start_token_id=2, **SIZES)
    return tokenizer, hf.MBartForConditionalGeneration(config), in_french(tokenizer, "fr_XX")


def m2m100(folder):
    files = [folder / name for name in ("vocab.json", "sentencepiece.bpe.model")]
    files[0].write_text(json.dumps({piece: id_ for id_, piece in enumerate(FAIRSEQ)}))
    files[1].write_bytes(sentencepiece_model())
    tokenizer = hf.M2M100Tokenizer(*map(str, files), tgt_lang="fr")
    config = hf.M2M100Config(vocab_size=len(FAIRSEQ) + 108, **SIZES)
    return tokenizer, hf.M2M100ForConditionalGeneration(config), in_french(tokenizer, "__fr__")


def nllb(folder):
    """As the published ones, it states no target language."""
    tokenizer = hf.NllbTokenizer(vocab={piece: id_ for id_, piece in enumerate(FAIRSEQ)})
    config = hf.M2M100Config(vocab_size=len(tokenizer), **SIZES)
    return tokenizer, hf.M2M100ForConditionalGeneration(config), {}


def pegasus(folder):
    pieces = [("<pad>", 0.0), ("</s>", 0.0), ("<unk>", 0.0), *((x, -1.0) for x in "▁" + LETTERS)]
    tokenizer = hf.PegasusTokenizer(vocab=pieces, offset=4)
    config = hf.PegasusConfig(vocab_size=len(tokenizer), max_position_embeddings=64, **SIZES)
    return tokenizer, hf.PegasusForConditionalGeneration(config), {}


KINDS = {"t5": t5, "bart": bart, "marian": marian}
EVERY_KIND = KINDS | {one.__name__: one for one in (mt5, mbart, mbart50, m2m100, nllb, pegasus)}


def write(kind, folder):
    folder.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(1)
    tokenizer, module, settings = (EVERY_KIND | {"byt5": byt5})[kind](folder)
    for name, parameter in module.named_parameters():
        if "norm" in name:  # as they start, a norm that is left out or run twice hardly shows
            parameter.data += 0.3 * torch.randn_like(parameter)
    module.generation_config.update(**settings)
    module.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


class Oracle:
    """transformers on its own."""

    def __init__(self, folder):
        self.tokenizer = hf.AutoTokenizer.from_pretrained(folder)
        self.module = hf.AutoModelForSeq2SeqLM.from_pretrained(folder, attn_implementation="eager")

    def check(self, model, trace):
        """The same tokens as generate(), and its attention, probabilities and overruled steps."""
        source = self.tokenizer(trace.source, return_tensors="pt")
        ours = model.tokenizer.theirs
        read = model.tokenizer.source(trace.source).ids
        assert [ours[id_] for id_ in read] == source.input_ids[0].tolist()
        result = self.module.generate(
            **source,
            num_beams=1,
            do_sample=False,
            max_new_tokens=min(2 * len(read) + 16, model.token_limit),
            output_attentions=True,
            output_logits=True,
            return_dict_in_generate=True,
        )
        written = result.sequences[0, 1:]
        assert [ours[id_] for id_ in trace._output_ids] == written.tolist()

        def close(found, wanted, tolerance=1e-4):
            torch.testing.assert_close(torch.tensor(found), wanted, atol=tolerance, rtol=0)

        close(trace.encoder_attention, torch.cat(result.encoder_attentions))
        close(
            trace.cross_attention, torch.cat(list(map(torch.cat, result.cross_attentions)), dim=2)
        )
        for step, layers in enumerate(result.decoder_attentions):
            close(trace.decoder_attention[:, :, step, : step + 1], torch.cat(layers)[:, :, 0])
        raw = torch.cat(result.logits).log_softmax(dim=-1)
        close(trace.log_probs, raw.gather(1, written[:, None])[:, 0], 1e-3)
        assert list(trace.overruled) == torch.where(raw.argmax(dim=1) != written)[0].tolist()

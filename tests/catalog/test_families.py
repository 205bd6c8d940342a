"""Every family against transformers: tokens, attention, scores, each site, and the lens."""

import copy

import numpy as np
import pytest
import tiny_pretrained
import torch
import transformers as hf
from numpy.testing import assert_allclose

import explorer_core as ex
from explorer_core.catalog.hub import families
from explorer_core.cli import main
from explorer_core.text.words import is_special

SOURCE, TARGET = "a bed faded", "face dab"
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def parts_of(layer, side):
    """Each sub-layer's name, kind of attention, projections, and the norm that follows its sum."""
    if hasattr(layer, "layer"):  # T5
        own, *cross, last = layer.layer
        attentions = [own.SelfAttention, *(one.EncDecAttention for one in cross)]
        maps = [(one.q, one.k, one.v, one.o) for one in attentions] + [(last.DenseReluDense.wo,)]
        norms = [None] * 3
    else:
        names = ["self_attn", "encoder_attn"][: 1 + (side == "decoder")]
        attentions = [getattr(layer, name) for name in names]
        maps = [(a.q_proj, a.k_proj, a.v_proj, a.out_proj) for a in attentions] + [(layer.fc2,)]
        norms = [*(getattr(layer, f"{name}_layer_norm") for name in names), layer.final_layer_norm]
    kinds = [("self_attention", side), ("cross_attention", "cross")][: len(maps) - 1]
    return zip([*kinds, ("feed_forward", "")], maps, norms, strict=False)


@torch.no_grad()
def every_site(module, batch, is_post_norm):
    """Site -> its value, from transformers' own pass and the equations of a layer."""
    seen, hooks = {}, []
    for part in module.modules():
        if isinstance(part, torch.nn.Linear | torch.nn.Embedding):
            keep = lambda part, x, y: seen.setdefault(part, []).append((x[0][0], y[0]))  # noqa: E731
            if type(part).__name__.count("Positional") == 0:
                hooks.append(part.register_forward_hook(keep))
    result = module(**batch, output_hidden_states=True, output_attentions=True)
    for hook in hooks:
        hook.remove()
    sites = {"encoder.output": result.encoder_last_hidden_state[0]}
    for side, stack in (("encoder", module.get_encoder()), ("decoder", module.get_decoder())):
        sites[f"{side}.embedding"] = seen[stack.embed_tokens][-(side == "decoder")][1]
        stream = sites[f"residual.{side}.input"] = result[f"{side}_hidden_states"][0][0]
        for n, layer in enumerate(stack.block if hasattr(stack, "block") else stack.layers):
            for (name, kind), maps, norm in parts_of(layer, side):
                inner, added = seen[maps[-1]][0]
                stream = norm(stream + added) if is_post_norm else stream + added
                sites[f"residual.{side}.{n}.{name}"] = stream
                if not kind:
                    sites |= {f"{side}.{n}.neurons": inner, f"{side}.{n}.feed_forward": added}
                    continue
                weights = sites[f"{kind}.{n}.weights"] = result[f"{kind}_attentions"][n][0]
                joined = [*(seen[one][0][1] for one in maps[:3]), inner]
                for part, values in zip(("query", "key", "value", "output"), joined, strict=True):
                    by_head = values.unflatten(-1, (len(weights), -1)).transpose(0, 1)
                    sites[f"{kind}.{n}.{part}"] = by_head
                if kind == "cross":
                    sites[f"context.{n}"] = added
    return sites, result.logits[0].log_softmax(dim=-1)


def test_each_family_has_a_tiny_model(tiny_folder):
    configs = (
        hf.AutoConfig.from_pretrained(tiny_folder(one)) for one in tiny_pretrained.EVERY_KIND
    )
    assert {config.model_type for config in configs} == families.FAMILIES.keys()


@pytest.mark.parametrize(
    "kind",
    [
        *tiny_pretrained.EVERY_KIND,
        "google-t5/t5-small",
        "google/flan-t5-small",
        "facebook/bart-large-cnn",
    ],
)
def test_a_family_equals_transformers(kind, tiny_folder, downloaded, request):
    if kind.endswith(("flan-t5-small", "cnn")) and not request.config.getoption("every_input"):
        pytest.skip("slow: give --every-input")
    folder = downloaded(kind) if "/" in kind else tiny_folder(kind)
    model, oracle = ex.load(folder), tiny_pretrained.Oracle(folder)
    oracle.check(model, ex.decode(model, SOURCE))

    batch = oracle.tokenizer(SOURCE, text_target=TARGET, return_tensors="pt")
    wanted, log_probs = every_site(oracle.module, batch, model.sites.norm == "post")
    steps = batch.labels.size(1) - (kind == "mbart")  # whose labels end in the start token
    log_probs = log_probs[:steps].gather(1, batch.labels[0, :steps, None])[:, 0]
    assert_allclose(ex.score(model, [(SOURCE, TARGET)])[0], log_probs, atol=1e-3)

    longer = f"{SOURCE} {TARGET}"  # so that the pair is padded
    found = ex.activations(model, [SOURCE, longer], model.sites.all, [TARGET, longer])
    for site, (values, _) in found.items():
        if site.endswith(".scores"):
            site, scores = site.replace("scores", "weights"), torch.tensor(values)
            hidden = torch.ones_like(scores).triu(1).bool() & site.startswith("decoder")
            values = scores.masked_fill(hidden, -torch.inf).softmax(dim=-1)
        theirs = wanted[site][tuple(map(slice, values.shape))]
        assert kind == "mbart" or theirs.shape == wanted[site].shape, site
        assert_allclose(values, theirs, atol=1e-4 * max(theirs.abs().max(), 1), err_msg=site)

    lens = ex.logit_lens(model, ex.decode(model, SOURCE, target=TARGET))
    assert_allclose(np.log(lens.chosen[-1]), log_probs, atol=1e-3)


@pytest.mark.parametrize(
    ("kind", "source", "target", "token"),
    [
        ("nllb", "deu_Latn", "zho_Hant", "zho_Hant"),
        ("m2m100", "de", "zh", "__zh__"),
        ("mbart50", "de_DE", "zh_CN", "zh_CN"),
        ("mbart", "de_DE", "zh_CN", "zh_CN"),
    ],
)
def test_languages_are_those_of_generate(any_tiny, tiny_oracle, kind, source, target, token):
    plain, oracle = any_tiny(kind), tiny_oracle(kind)
    before = ex.decode(plain, SOURCE)
    model = ex.load(plain, source_language="German", target_language=target)
    oracle.tokenizer.src_lang, oracle.tokenizer.tgt_lang = source, target
    setting = "decoder_start_token_id" if kind == "mbart" else "forced_bos_token_id"
    oracle.module.generation_config.update(
        **{setting: oracle.tokenizer.convert_tokens_to_ids(token)}
    )
    trace = ex.decode(model, SOURCE)
    oracle.check(model, trace)
    assert f"⟨{source}⟩" in filter(is_special, trace.source_tokens) and target not in trace.text
    assert not any("language" in notice or "forced_bos" in notice for notice in trace.notices)

    batch = oracle.tokenizer(SOURCE, text_target=TARGET, return_tensors="pt")
    theirs = oracle.module(**batch).logits[0].log_softmax(-1).gather(1, batch.labels.T)[:, 0]
    (scores,) = ex.score(model, [(SOURCE, TARGET)])
    assert_allclose(scores, theirs.detach()[: len(scores)], atol=1e-3)
    assert_allclose(ex.decode(plain, SOURCE).log_probs, before.log_probs)


def test_a_language_is_found_by_any_of_its_names_or_the_message_says_why_not(any_tiny, build):
    nllb = any_tiny("nllb")
    assert "no target language is chosen" in ex.decode(nllb, "a").notices[-1]
    for typed in ("fra_Latn", "fra-latn", "fr", "fr_XX", " French "):
        assert ex.load(nllb, target_language=typed).tokenizer.languages.target == "fra_Latn"
    refused = {
        "Chinese": "zho_Hans or zho_Hant",
        "Frensh": "such as fra_Latn",
        "srp_Latn": "not one",
    }
    for typed, message in refused.items():
        with pytest.raises(ex.InputError, match=message):
            ex.load(nllb, target_language=typed)
    with pytest.raises(ex.InputError, match="takes no language codes"):
        ex.load(build("gru"), target_language="fr")


def test_a_command_takes_languages(tiny_folder, any_tiny, capsys):
    options = ["--source-language", "de", "--target-language", "Hindi"]
    assert main(["trace", str(tiny_folder("nllb")), SOURCE, *options]) == 0
    model = ex.load(any_tiny("nllb"), source_language="deu_Latn", target_language="hin_Deva")
    printed = capsys.readouterr().out
    assert printed.startswith(ex.decode(model, SOURCE).text) and "⟨hin_Deva⟩" in printed


@pytest.mark.parametrize("kind", ["t5", "bart", "m2m100"])
def test_a_model_in_memory_is_left_as_it_was(tiny_folder, any_tiny, kind):
    module = hf.AutoModelForSeq2SeqLM.from_pretrained(tiny_folder(kind)).train()
    tokenizer = hf.AutoTokenizer.from_pretrained(tiny_folder(kind))

    def everything():
        hooks = [(len(m._forward_hooks), len(m._forward_pre_hooks)) for m in module.modules()]
        weights = [(p.data_ptr(), p.requires_grad, p.sum().item()) for p in module.parameters()]
        settings = module.config._attn_implementation, module.generation_config.to_dict()
        return hooks, weights, settings, module.training, tokenizer.model_max_length

    before, wanted = everything(), ex.decode(any_tiny(kind), SOURCE)
    model = ex.load(module, tokenizer=tokenizer)
    assert_allclose(ex.decode(model, SOURCE).cross_attention, wanted.cross_attention, atol=1e-4)
    assert everything() == before
    for parameter in module.parameters():  # as further training would
        parameter.data += 1
    assert_allclose(ex.decode(model, SOURCE).log_probs, wanted.log_probs, atol=1e-4)


def test_a_lora_model_in_memory_keeps_its_adapter(tiny_oracle):
    peft, oracle = pytest.importorskip("peft"), tiny_oracle("t5")
    settings = peft.LoraConfig(target_modules=["q", "v", "wo"], init_lora_weights=False)
    module = peft.get_peft_model(copy.deepcopy(oracle.module), settings).eval()
    batch = oracle.tokenizer(SOURCE, text_target=TARGET, return_tensors="pt")
    (scores,) = ex.score(ex.load(module, tokenizer=oracle.tokenizer), [(SOURCE, TARGET)])
    assert -scores.mean() == pytest.approx(module(**batch).loss.item(), abs=1e-4)
    assert -scores.mean() != pytest.approx(oracle.module(**batch).loss.item(), abs=1e-2)


def test_what_cannot_be_loaded_from_memory_says_why(tiny_oracle):
    oracle = tiny_oracle("t5")
    for module, settings, message in [
        (oracle.module, {}, "tokenizer too"),
        (torch.nn.GRU(2, 2), {"tokenizer": oracle.tokenizer}, "no model of transformers"),
        (oracle.module.encoder, {"tokenizer": oracle.tokenizer}, "one text into another"),
        ("date-gru", {"tokenizer": oracle.tokenizer}, "has its own"),
        ("date-gru", {"device": "abacus"}, "'abacus' cannot be used"),
    ]:
        with pytest.raises(ex.InputError, match=message):
            ex.load(module, **settings)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("name", ["date-gru", "date-attention", "date-transformer", "t5", "mbart"])
def test_a_gpu_gives_the_cpus_numbers(tiny_folder, name):
    place = name if name.startswith("date") else tiny_folder(name)
    found = []
    for model in (ex.load(place), ex.load(place, device="cuda")):
        edits = [ex.AblateHead(0, 0)] if model.sites.attention else [ex.BlendContext("1 May", 0.5)]
        trace = ex.decode(model, "3 dec", beam=2, edits=edits)
        found.append([trace.log_probs, *ex.attribute(model, trace).values()])
        found[-1] += ex.activations(model, ["3 dec"], "encoder.output")["encoder.output"]
        found[-1] += (
            ex.head_costs(model, [("3 dec", "a")]).values() if model.sites.attention else []
        )
        found[-1] += [ex.logit_lens(model, trace).chosen] if model.sites.norm else []
    for on_cpu, on_gpu in zip(*found, strict=True):
        assert_allclose(on_gpu, on_cpu, atol=1e-2)


def test_an_input_longer_than_t5s_training_is_counted_in_tokens(tiny_oracle):
    oracle = tiny_oracle("t5")
    oracle.module.config.n_positions = 4
    trace = ex.decode(ex.load(oracle.module, tokenizer=oracle.tokenizer), "a a a a a")
    assert "At 6 tokens this input is longer than any in training (4 tokens)." in trace.notices


@pytest.mark.parametrize(("kind", "limit"), [("t5", 1024), ("bart", 1024), ("pegasus", 64)])
def test_the_limit_follows_the_model(any_tiny, kind, limit):
    model = any_tiny(kind)
    letters = limit - len(model.tokenizer.source("c").ids) + 1
    assert len(ex.decode(model, "c" * letters, max_tokens=2).source_tokens) == limit
    with pytest.raises(ex.InputError, match=f"The limit is {limit:,}"):
        ex.decode(model, "c" * (letters + 1))
    with pytest.raises(ex.InputError, match=f"can write {limit:,} tokens at most"):
        ex.decode(model, "c", max_tokens=limit + 1)
    if kind == "pegasus":  # its positions end there
        assert len(ex.decode(model, "c" * letters, prefix="c" * 60).output_tokens) <= limit

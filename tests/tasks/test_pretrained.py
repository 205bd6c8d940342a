import json
import shutil

import pytest

import explorer_core as ex
from explorer_core.tasks.pretrained import T5, Bart


def test_an_input_in_another_models_style_gets_a_hint(any_tiny):
    assert "Its gap is <mask>" in ex.decode(any_tiny("bart"), "a [MASK]").notices[0]


def test_only_a_t5_that_lists_tasks_misses_their_prefix(any_tiny, tiny_folder, tmp_path):
    config = shutil.copytree(tiny_folder("t5"), tmp_path / "t5") / "config.json"
    listed = {"task_specific_params": {"summarization": {"prefix": "summarize: "}}}
    config.write_text(json.dumps(json.loads(config.read_bytes()) | listed))
    assert "told its task" in ex.decode(ex.load(config.parent), "a bed").notices[0]
    assert ex.decode(any_tiny("t5"), "a bed", target="a").notices == []


@pytest.mark.parametrize("task", [T5(), Bart()])
def test_a_tasks_own_examples_need_no_hint(task):
    assert [notice for text in task.examples() for notice in task.notices(text)] == []


def test_the_colon_of_a_time_or_an_address_is_no_prefix():
    assert T5().notices("We leave at 10:30.") and T5().notices("See https://example.org.")
    assert not T5().notices("fix:2 cat") and not T5().notices("mrpc sentence1: A cat.")


def test_another_model_reads_t5s_input_without_its_instruction():
    assert T5().bare("translate English to German: Hello: you") == "Hello: you"
    assert T5().bare("Note: no instruction") == "Note: no instruction"


def test_the_other_input_gets_the_first_ones_instruction():
    first = "translate English to French: The cat."
    assert T5().instructed_like(first, "The dog.") == "translate English to French: The dog."
    assert T5().instructed_like(first, "summarize: A dog.") == "summarize: A dog."
    assert T5().instructed_like("The cat.", "The dog.") == "The dog."
    assert Bart().instructed_like(first, "The dog.") == "The dog."

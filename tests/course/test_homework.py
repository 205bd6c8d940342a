"""Every exercise is solved for many students, and marking trusts nothing that it is handed."""

import csv
import hashlib
import json
import math
import random
import re
from datetime import datetime
from itertools import combinations
from pathlib import Path

import pytest

import explorer_core as ex
from explorer_core.catalog import loading
from explorer_core.cli import main
from explorer_core.course.homework import marking, sentences
from explorer_core.course.homework.marking import EXERCISES, HandIn, exercise_for

STUDENTS = [f"s{number:04}" for number in range(12)]


def solved(name, load, students=STUDENTS):
    """For each student: the exercise, its date, and its answer's run through the public API."""
    for student in students:
        exercise = exercise_for(student, name, load)
        attempt = exercise.attempt(exercise.solution)
        output = ex.decode(exercise.model, attempt.text, edits=attempt.edits).text
        yield exercise, attempt, output


def iso(text):
    return datetime.strptime(text, "%d %B %Y").date().isoformat()


def test_only_the_month_is_forgotten(load):
    for exercise, _, output in solved("month", load):
        right = iso(exercise.text)
        assert output != right and output[:5] + output[7:] == right[:5] + right[7:]


def test_as_many_characters_are_skipped_as_the_brief_asks(load):
    for exercise, attempt, output in solved("skip", load):
        asked = int(re.search(r"at (\d+) characters", exercise.brief)[1])
        assert output == iso(exercise.text) and len(attempt.edits[0].tokens) >= asked >= 3
        assert not exercise.check(("2",)).solved


def test_a_blend_has_a_field_of_each_date(load):
    for exercise, attempt, output in solved("blend", load):
        for text in (exercise.text, attempt.edits[0].other):
            assert set(enumerate(output.split("-"))) & set(enumerate(iso(text).split("-")))
        assert not exercise.check(("0",)).solved


@pytest.mark.parametrize("name", ["steer", "redirect"])
def test_the_model_writes_the_date_that_the_brief_names(load, name):
    for exercise, _, output in solved(name, load):
        assert f"writes {output}." in exercise.brief and output != iso(exercise.text)


def test_steering_may_not_just_swap_the_date(load):
    exercise = exercise_for("s1", "steer", load)
    outcome = exercise.check((str(exercise.wanted), exercise.text))
    assert not outcome.solved and "your day or your year" in outcome.says


def test_a_twin_is_another_date_with_the_same_output(load):
    for exercise, attempt, output in solved("positions", load):
        assert iso(attempt.text) != iso(exercise.text)
        assert [output] == ex.translate(exercise.model, [exercise.text], edits=[ex.PositionsOff()])
        assert not exercise.check((exercise.text,)).solved


def test_no_fewer_heads_break_the_date(load):
    heads = [ex.AblateHead(layer, head) for layer in range(2) for head in range(4)]
    for exercise, attempt, output in solved("heads", load, STUDENTS[:6]):
        right = [iso(exercise.text)]
        assert [output] != right
        for fewer in combinations(heads, len(attempt.edits) - 1):
            assert ex.translate(exercise.model, [exercise.text], edits=fewer) == right
        assert "fewer heads can" in exercise.check(("0 1 2 3 4 5 6 7",)).says


def test_only_the_gru_loses_the_word(load):
    for exercise, attempt, output in solved("bottleneck", load):
        assert not re.search(rf"\b{exercise.french}\b", output)
        for name in ("en-fr-attention", "en-fr-transformer"):
            assert exercise.french in ex.decode(load(name), attempt.text).text.lower()
        assert not exercise.check((exercise.french,)).solved


@pytest.mark.parametrize("noun", sentences._NOUNS.items(), ids=str)
def test_every_noun_has_an_answer_so_that_new_weights_give_no_student_another(
    load, monkeypatch, noun
):
    monkeypatch.setattr(sentences, "_NOUNS", dict([noun]))
    exercise = sentences.OnlyTheGruForgets(load, random.Random(0))
    assert exercise.solution and not exercise.check((exercise.text,)).solved


def test_new_weights_for_the_homework_do_not_go_unnoticed():
    """New sentence models need a higher SENTENCE_MODELS. New date models would change old marks."""

    def digest(pattern):
        files = sorted((loading.ROOT / "pretrained").glob(f"{pattern}/model.safetensors"))
        return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]

    assert (marking.SENTENCE_MODELS, digest("en-fr-*")) == (2, "2c96f4ff6514")
    assert digest("date-*") == "340994bb6318"


def test_a_name_gives_the_same_inputs_however_it_is_typed_and_another_name_others(load):
    names = ("José  Núñez-7", " jose nunez 7", "s0001")
    first, again, other = (exercise_for(name, "month", load).text for name in names)
    assert first == again != other
    for name in ("", "?!", "a" * 81):
        with pytest.raises(ex.InputError):
            marking.seed_of(name)


def test_names_that_differ_in_a_vowel_sign_have_their_own_seeds():
    names = ("राम", "रमा", "रीमा", "சுமதி", "சமதா", "นิด", "นัด", "かき", "かぎ")
    assert len(set(map(marking.seed_of, names))) == len(names)
    assert marking.seed_of("مُحَمَّد") == marking.seed_of("محمد")
    for name in ("José Núñez", "İpek Şahin", "Straße", "Ἀθηνᾶ", "Алёна", "王 芳", "Nguyễn"):
        assert marking.seed_of(name) == marking.seed_of(name, seeding=1)


@pytest.mark.parametrize(
    ("name", "french", "bottleneck"),
    [("ram", "fromage", True), ("minjun", "gâteau", None), ("jose", "église", None)],
)
def test_a_hand_in_of_format_1_keeps_each_mark_that_these_models_can_check(
    load, name, french, bottleneck
):
    """Release 5ab03d9 wrote these, and marked all but their "skip" as right.

    Its GRU lost all three nouns. Where today's writes the noun, that one mark is left empty.
    """
    path = Path(__file__).parents[1] / "data" / "hand-in-1" / f"{name}.json"
    marks = {one: one != "skip" for one in EXERCISES} | {"bottleneck": bottleneck}
    for handed_in in (old := HandIn.read(path.read_bytes()), HandIn.read(old.to_json().encode())):
        assert handed_in.marks(load) == marks
    (output,) = ex.translate(load("en-fr-gru"), old.answers["bottleneck"])
    assert (french in output) == (bottleneck is None)


def test_the_hints_lead_to_the_fewest_heads(load):
    exercise, off = exercise_for("s1", "heads", load), []
    for _ in exercise.smallest:
        hints = exercise.hints((" ".join(map(str, off)),))
        chances = {at: float(hint.strip(">%")) for at, hint in enumerate(hints) if at not in off}
        off.append(max(chances, key=chances.get))
    assert exercise.check((" ".join(map(str, off)),)).solved
    edits = [ex.AblateHead(*divmod(head, 4)) for head in off]
    (right,) = ex.score(exercise.model, [(exercise.text, exercise.iso)], edits=edits)
    assert chances[off[-1]] == pytest.approx(100 * (1 - math.exp(right.sum())), abs=1)


@pytest.mark.parametrize("name", EXERCISES)
def test_a_nonsensical_answer_is_wrong_and_no_error(load, name):
    exercise = exercise_for("s1", name, load)
    for filled in ("", "99", "-1", "1 2 x", "\ud800", "a" * 1000):
        assert not exercise.check((filled,) * len(exercise.blanks)).solved
    assert not exercise.check(()).solved


def test_a_folder_is_marked_by_running_it_and_damaged_files_are_reported(load, tmp_path, capsys):
    answers = {name: exercise_for("=s1", name, load).solution for name in EXERCISES}
    honest = HandIn("=s1", answers).to_json()
    copied = json.loads(honest) | {"student": "s2", "total": 8}
    copied["answers"] = {"steer": answers["steer"], "month": ["0"]}
    (tmp_path / "group").mkdir()
    for name, content in {
        "a.json": honest.encode("utf-16"),
        "group/b.json.txt": json.dumps(copied).encode("utf-8-sig"),
        "c.json": honest[:-20].encode(),
        "d.json": b"[" * 40_000,
        "e.json": json.dumps(copied | {"format_version": 3}).encode(),
        "f.json": json.dumps(copied | {"answers": {"month": 3}}).encode(),
        "g.pdf": bytes(range(256)) * 1000,
        ".DS_Store": b"",
    }.items():
        (tmp_path / name).write_bytes(content)
    assert main(["mark", str(tmp_path)]) == 0
    printed = capsys.readouterr()
    rows = {row["file"]: row for row in csv.DictReader(printed.out[1:].splitlines())}
    assert (rows["a.json"]["student"], rows.pop("a.json")["total"]) == ("'=s1", "8")
    assert rows.pop("group/b.json.txt")["total"] == "0"
    assert len(rows) == 5 and all(row["problem"] and not row["total"] for row in rows.values())
    assert "Marked 2 of 7 files." in printed.err and "c.json: It is damaged" in printed.err


def test_a_teacher_gets_any_students_answers(load, capsys):
    assert main(["mark", "--answers", "s1"]) == 0
    printed = capsys.readouterr().out
    assert exercise_for("s1", "steer", load).solution[0] in printed
    assert len(printed.splitlines()) == 2 * len(EXERCISES)


def test_the_exercise_without_positions_opens_on_the_run_that_its_brief_describes(load):
    exercise = marking.exercise_for("Ada", "positions", load)
    assert exercise.output(exercise.opening()) == exercise.own_output != exercise.iso

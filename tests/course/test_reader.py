"""Lessons as people write them."""

from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from explorer_core.course import markdown, reader, shelf
from explorer_core.course.lesson import LessonError

SAMPLE = Path(__file__).parents[1] / "data" / "lesson.md"
START = "# T\n\n## S\n\n![network](/?model=date-gru&text=1+May+2000&edit=a&edit=b)\n\n"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (path := tmp_path / "Lesson.md").write_bytes(text.encode(encoding))
        return reader.read(path)

    return read


def test_the_documented_example_is_read_as_the_docs_say():
    lesson = reader.read(SAMPLE)
    step = lesson.steps[0]
    assert (lesson.title, step.name) == ("Dates, in five steps", "lesson.the-vector-is-the-message")
    assert [preset.title for preset in step.presets] == ["Original", "Half of another date's"]
    assert step.presets[1].picture.link == {
        "model": ["date-gru"],
        "text": ["25 December 2026"],
        "edit": ["blend other='4 July 1776' share=0.5"],
    }
    wrong, right = step.options
    assert (wrong.text, wrong.right, right.right) == ("2026-12-25", False, True)
    assert BeautifulSoup(right.reply, "html.parser").text.strip() == "Only c reaches the decoder."
    assert step.shown_by(wrong) == right.shows and right.shows.title == "See it"
    assert "<math" in step.explanation and "<img" not in step.explanation
    assert (lesson.steps[2].presets[0].picture.page, lesson.steps[4].presets) == ("search", ())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_from_windows_gives_the_same_lesson(read, encoding):
    text = SAMPLE.read_text("utf-8").replace("Fading", "Déjà vu")
    assert read(text.replace("\n", "\r\n"), encoding) == read(text)


def test_other_spellings_of_markdown_give_the_same_lesson(read):
    text = SAMPLE.read_text("utf-8")
    other = text.replace("- [x]", "- [X]").replace("- [", "* [").replace("\n\n  ", "\n  ")
    other = other.replace("# ", "#\xa0").replace("* [ ] ", "*\xa0[\xa0]\xa0")
    assert read(f"---\nauthor: me\n---\n{other}") == read(text)


def test_a_preset_replaces_what_it_names_and_a_whole_link_everything(read):
    presets = "- [a](?edit=c)\n- [b](?edit=&figure=States)\n- [c](/gates?model=x)\n- [Mine](?)"
    own, a, b, c = read(START + presets).steps[0].presets
    assert (own.title, own.picture.link["edit"], a.picture.link["edit"]) == (
        "Mine",
        ["a", "b"],
        ["c"],
    )
    assert (b.picture.figure, list(b.picture.link)) == ("states", ["model", "text"])
    assert (c.picture.figure, c.picture.address) == ("network", "/gates?model=x")


def test_a_list_of_outside_links_is_part_of_the_words(read):
    (step,) = read(START + "- [Cho et al.](https://example.org/paper?page=2)").steps
    assert len(step.presets) == 1 and 'href="https://example.org/paper?page=2"' in step.explanation


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "<b onclick=x>b</b> [x](javascript:alert(1))",
        r"$\text{<img src=x onerror=alert(1)>}$ $\text{&#x3C;img src=x&#x3E;}$",
        r"$\href{javascript:alert(1)}{x}$ $\style{position:fixed}{x}$",
    ],
)
def test_html_stays_text_everywhere(read, text):
    (step,) = read(f"{START}{text}\n\n### {text}\n\n- [x] {text}\n\n  {text}\n- [ ] b").steps
    for html in (step.explanation, step.question, step.options[0].text, step.options[0].reply):
        tags = BeautifulSoup(html, "html.parser").find_all()
        assert all(tag.name in ("p", "span") or tag.name.startswith("m") for tag in tags)
        assert not any({"href", "style", "onclick"} & set(tag.attrs) for tag in tags)


@pytest.mark.parametrize(
    ("tex", "spaces"),
    [(r"-\log p", 1), (r"\tanh h_t", 1), (r"\tanh(x)", 0), (r"\alpha h", 0), (r"\log_2", 0)],
)
def test_a_functions_name_stands_apart_from_its_argument(tex, spaces):
    assert markdown.formula(tex).count("\N{THIN SPACE}") == spaces


def test_prices_are_no_formula(read):
    assert read(START + "It costs $5 or $6.").steps[0].explanation == "<p>It costs $5 or $6.</p>"


@pytest.mark.parametrize(
    ("text", "line", "says"),
    [
        ("### Q\n\n- [ ] a\n- [ ] b", 7, "no right option"),
        ("### Q\n\n- [x] a", 7, "2 to 6 options"),
        ("### Q\n\n- [x] a\n- [ ] a", 7, "are the same"),
        ("### Q\n\n- [x] a\n- b", 10, "Begin an option"),
        ("### Q\n\n- [x] a\n\nWhy.\n\n- [ ] b", 11, "Indent a reply"),
        ("- [x] a\n- [ ] b", 7, "no question"),
        ("One line\nand [two](?text=1 May 2000)", 8, "Write + for a space"),
        ("One line\nand [two](?text=x)", 8, "belongs in a list"),
        ("![states](?text=x)", 7, "one figure"),
        ("## U\n\n![photo](cat.png)", 9, "not a file"),
        ("## U\n\n- [a](?text=x)", 9, "no figure to change"),
        ("## s!", 7, "An earlier step"),
        ("# Again", 7, "one title"),
        ("$x^$", 7, "formula"),
    ],
)
def test_a_problem_names_its_line(read, text, line, says):
    with pytest.raises(LessonError) as raised:
        read(START + text)
    ((found, problem),) = raised.value.problems
    assert found == line and says in problem


def test_the_hosts_folder_adds_lessons_and_is_read_again(tmp_path, monkeypatch):
    monkeypatch.setenv(shelf.LESSONS_VARIABLE, str(tmp_path))
    (tmp_path / "Gates.md").write_text("# Mine\n\n## Première étape")
    (tmp_path / "README.md").write_text("My lessons")
    (broken := tmp_path / "week 2.md").write_text("# No steps")
    lessons, (problem,) = shelf.offered()
    assert [lesson.name for lesson in lessons] == [*shelf.BUNDLED, "own-gates"]
    assert "own-gates.première-étape" in shelf.places(lessons)
    assert problem.startswith("week 2.md was left out. Line 1:")
    broken.write_text("# Now\n\n## One")
    assert shelf.offered()[0][-1].name == "week-2"

import tomllib
from importlib.resources import files

import pytest
from PIL import Image
from small_lessons import OR, lesson_from

from neurowire.errors import FileError
from neurowire.lessons import course

FIRST = '[[steps]]\ntext = "Fine"\n[[steps]]\n'
DO = 'do = "Do"\n'
READ = 'text = "Read"\n'


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (DO + 'done.selected = "A or b"', 'no block "A or b". Did you mean "A or B"?'),
        (DO + 'done."bias Dense hidden" = 1', 'no block "Dense hidden"'),
        (DO + 'done."wire A -> Output" = true', 'no block "Output"'),
        (DO + 'done."wire A -> Nuron" = true', 'Did you mean "Neuron"?'),
        (DO + 'show.panels = ["canvas"]\ndone."wire A -> Neuron" = true\n', None),
        (DO + 'done."wire A -> B" = true', '"B"'),
        (DO + 'done."wire A -> B" = false', 'no wire "A -> B"'),
        (DO + 'done."weight A or B -> A" = 1', "no wire"),
        (DO + 'done."weight A" = 1', "not a wire"),
        (DO + 'done."option Dense.unit" = 4', 'Did you mean "units"?'),
        (DO + 'done."option Dense.neurons" = 4', 'is called "units"'),
        (DO + 'done."option Dense.units" = "4"', "without quotes"),
        (r'text = "$2 \times 3$"', "lost a backslash"),
        (r'text = "$\frac{1}{2}$"', "lost a backslash"),
        ('text = "![](my cell (2).png)"', 'no file "my cell (2).png"'),
        (DO + 'done."option Dense.activation" = "rellu"', 'Did you mean "relu"?'),
        (DO + 'done."option Dense.units" = { at_most = 0 }', "never be in that range"),
        (DO + 'done."setting learning_rate" = -1', "learning_rate cannot be"),
        (DO + 'done."score Nothing" = 1', 'no target "Nothing"'),
        (DO + "done.score = { at_least = 95 }", "Write 95% as 0.95"),
        (DO + "done.score = { at_leest = 1 }", 'Did you mean "at_least"?'),
        (DO + "done.score = { at_least = 1, at_most = 0 }", "No number is"),
        (DO + 'done.score = "1"', "is a number"),
        (DO + "done.scor = 1", 'Did you mean "score"?'),
        (DO + 'done."table A or B" = "011"', "each of the 4 rows"),
        (DO + 'done."did spike" = true', "nerve cell"),
        (DO + 'done.tab = "Data"\nshow.tabs = ["Training"]', "leaves out"),
        (DO, 'needs "done"'),
        (READ + 'hint = "x"', 'Did you mean "hints"?'),
        (READ + 'show.controls = ["trane"]', 'Did you mean "train"?'),
        (READ + 'point = "block C"', 'no block "C"'),
        (READ + 'setup."add X" = { type = "Dens" }', '"Dens"'),
        (READ + 'setup."weights A or B.bias" = [1, 2]', "needs one number"),
        (READ + "setup.example = 9", "from 0 to 3"),
        (READ + 'start.example = "xorr"', 'Did you mean "xor"?'),
        ('text = "{{value C}}"', 'no block "C"'),
        ('text = "$x^{2$"', 'a "{" with no "}"'),
        ('text = "![](cel.png)"', 'Did you mean "cell.png"?'),
        ('text = "![](../cell.png)"', "own folder"),
        ('text = "![](https://example.org/cell.png)"', "own folder"),
        ('text = "![](words.png)"', "not a PNG"),
        ('ask = "?"\nchoices = [{ text = "a", why = "x" }, { text = "b", why = "y" }]', "None of its choices"),
        ('ask = "?"\nchoices = [{ text = "a", right = true }, { text = "b", why = "y" }]', '"why" is missing'),
        ('ask = "?"\nnumber = { fact = "tab", otherwise = "x" }', "not a number"),
        ('ask = "?"\nnumber = { value = 1, wrong = [{ value = 1, why = "x" }], otherwise = "x" }', "count as right"),
    ],
)
def test_a_fault_is_told_with_its_step_and_its_cause(tmp_path, step, words):
    Image.new("L", (2, 2)).save(tmp_path / "cell.png")
    (tmp_path / "words.png").write_text("words")
    first = FIRST if words else FIRST.replace('"Fine"', '"Fine"\nshow.panels = []')
    with pytest.raises(FileError, match="step 2") as refusal:
        lesson_from(tmp_path, OR + first + step).project()
    assert (words or 'no block "Neuron"') in str(refusal.value)


@pytest.mark.parametrize(
    "step",
    [
        DO + 'done."weight Neuron 2 -> A or B" = 1',
        DO + 'done."option Dense.units" = 4',
        DO + 'show_me."add Mine" = { type = "Dense" }\ndone."option Mine.units" = 4',
        'do = "Add a neuron, and name it Judge."\ndone."wire A -> Judge" = true',
    ],
)
def test_a_step_may_be_about_a_block_that_the_student_adds(tmp_path, step):
    project = lesson_from(tmp_path, OR + FIRST + step).project()
    assert [node.name for node in project.network.nodes] == ["A", "B", "A or B"]


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("text = “Hi”", "curly quotes"),
        ('text =\xa0"Hi"', "no-break space"),
        ('setup."bias A" = −1', "a hyphen"),
        ("text = Hi", "between quotes"),
        ('text = "Hi', "closing quote"),
        ('text = "Press "Train"."', "single quotes"),
        (r'text = "$\sqrt{2}$"', "backslash"),
        (r'text = "![](C:\Users\cell.png)"', "only its name"),
        ("done.untrained = True", "small letters"),
        ("done.score = 0,5", "with a point"),
        ("done.bias A = 1", "key that has spaces"),
        ("And then some words.", "must be a key"),
    ],
)
def test_a_mistake_in_the_toml_is_told_with_its_step_its_line_and_its_cure(tmp_path, line, advice):
    with pytest.raises(FileError, match=f"step 2, line 7: .*{advice}") as refusal:
        lesson_from(tmp_path, f"{OR}{FIRST}{line}\n")
    assert str(refusal.value).endswith(" ".join(line.split()))


def test_a_command_that_the_window_lacks_is_refused(tmp_path):
    with pytest.raises(FileError, match='step 2: There is no command "tidie"'):
        lesson_from(tmp_path, OR + FIRST + READ + 'setup.command = "tidie"').require_commands_among(["tidy"])


def test_what_is_shown_is_inherited_key_by_key(tmp_path):
    steps = '[[steps]]\ntext = "a"\nshow = { panels = ["canvas"], controls = [] }\n' + FIRST + READ
    shown = lesson_from(tmp_path, OR + steps + 'show.controls = ["train"]').shown_at(2)
    assert (shown.panels, shown.controls, shown.tabs) == (("canvas",), ("train",), None)


def test_the_course_has_every_lesson_once_and_its_short_path_takes_about_an_hour():
    resources = files("neurowire_resources")
    listed = [
        name for names in tomllib.loads((resources / "course.toml").read_text())["parts"].values() for name in names
    ]
    assert sorted(listed) == sorted(file.stem for file in (resources / "lessons").glob("*.toml"))
    assert [entry.name for entry in course.entries()] == listed
    assert 50 <= sum(entry.lesson.minutes for entry in course.entries(hour=True)) <= 70

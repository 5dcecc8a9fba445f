import contextlib
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neurowire.lessons import typed_numbers
from neurowire.lessons.prose import text


@pytest.mark.parametrize(
    ("markdown", "rich"),
    [
        ("*a* **b**", "<p><em>a</em> <strong>b</strong></p>"),
        ("2 * 3 * 4 costs $5 or $6", "<p>2 * 3 * 4 costs $5 or $6</p>"),
        ("$x_1^{n-1}$", "<p>x<sub>1</sub><sup>n−1</sup></p>"),
        (r"$\frac{a+b}{2} \times 3$", "<p>(a+b) / 2 × 3</p>"),
        ("$$y < 10^2$$", '<p align="center">y &lt; 10<sup>2</sup></p>'),
        ("<img src=x> [a](file:///x)", "<p>&lt;img src=x&gt; [a](file:///x)</p>"),
        ("![A cell](my%20cell.png)", '<p><img src="my cell.png" alt="A cell"></p>'),
        ("Epochs, epoch", '<p><a href="glossary:Epoch">Epochs</a>, epoch</p>'),
    ],
)
def test_markdown_becomes_rich_text(markdown, rich):
    assert text.rich(markdown) == rich


def test_a_sum_breaks_only_if_it_is_long_and_then_before_a_sign():
    rich = text.rich("So 2 − 0.4 = 1.6 at 12 °C, and 0.25 × 0.5 + 0.75 × −2 = 9").replace("\N{NO-BREAK SPACE}", "_")
    assert rich == "<p>So 2_−_0.4_=_1.6 at 12_°C, and 0.25_×_0.5 +_0.75_×_−2 =_9</p>"


def test_a_fraction_on_its_own_line_is_stacked():
    rows = re.findall("<tr>(.*?)</tr>", text.rich(r"$$y = \frac{a}{b}$$"))
    assert [re.sub("<.*?>", "", row) for row in rows] == ["y = a", "b"]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*'$*_^{}\\<>"&`\n ', "<script>", "![", "](a.png)", "{{loss}}", "- ", r"\frac"])))
def test_no_text_makes_a_tag_of_its_own(pieces):
    with contextlib.suppress(ValueError):
        tags = set(re.findall(r"</?(\w*)", text.rich("".join(pieces))))
        assert tags <= {"p", "em", "strong", "sub", "sup", "ul", "li", "br", "code", "img", "a", "table", "tr", "td"}


@pytest.mark.parametrize(
    ("typed", "unit", "meant"),
    [
        (" 0,5 ", "", [0.5]),
        ("−0.5", "", [-0.5]),
        ("- .5", "", [-0.5]),
        ("50 %", "", [0.5]),
        ("50%", "%", [50]),
        ("1/4", "", [0.25]),
        ("½", "", [0.5]),
        ("1,500", "", [1500, 1.5]),
        ("0,500", "", [0.5]),
        ("1.234,5", "", [1234.5]),
        ("12 000", "", [12000]),
        ("12 °C", "°C", [12]),
        *((typed, "", []) for typed in ("", "nan", "inf", "1/0", "1 1/2", "1½", "--1", "1e999", "1_0", "2+2", "2²")),
    ],
)
def test_numbers_are_read_as_people_type_them(typed, unit, meant):
    assert typed_numbers.readings(typed, unit) == meant

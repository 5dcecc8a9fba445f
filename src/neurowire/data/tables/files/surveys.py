"""The headers that survey tools write.

Qualtrics has a line of short codes, a line of questions, and sometimes a line of its own IDs. SurveyMonkey has a line
of questions, and under it a line that names each question's options, or says "Response" where there is one answer.
"""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from neurowire.data.choices import plain
from neurowire.data.tables.files.headers import Row, are_units
from neurowire.data.tables.files.variables import Variable
from neurowire.data.tables.grid import Texts
from neurowire.data.tables.spellings import is_missing, looks_like_a_value

CODE = r"[A-Za-z]{1,3}\d+[a-z]?(?:[._#]\w+)*"  # such as Q3, or Q7_2
_IMPORT_ID = re.compile(r"""\{["']ImportId["']""")
_RESPONSE = re.compile(r"(open-ended )?response", re.IGNORECASE)
_RESPONDENT = "respondentid"


def header_depth(rows: Sequence[Row]) -> int:
    """How many lines a survey's header has, if one starts at the first of these. Otherwise 0."""
    if len(rows) > 2 and _are_import_ids(rows[2]):
        return 3
    if len(rows) < 3:
        return 0
    upper, lower, *below = rows
    if _are_codes_and_questions(upper, lower):
        return 2 if _is_unlike_the_answers(lower, below) else 0
    if _are_questions_and_options(upper, lower):
        fillers = _fillers(upper, lower)
        is_an_answer = any(row[place] == cell for place, cell in enumerate(lower) if cell in fillers for row in below)
        return 0 if is_an_answer or not (fillers or not all(upper)) else 2
    return 0


def variables_in(header: Sequence[Row]) -> list[Variable] | None:
    """One for each column, or None if it is not a survey's header."""
    rows = [[" ".join(cell.split()) for cell in row] for row in header]
    if (len(rows) == 3 and _are_import_ids(rows[2])) or (len(rows) == 2 and _are_codes_and_questions(*rows)):
        return [_coded(code, question) for code, question in zip(rows[0], rows[1], strict=True)]
    if len(rows) == 2 and _are_questions_and_options(*rows):
        return _with_options(*rows)
    return None


def _are_import_ids(row: Row) -> bool:
    return 2 * sum(bool(_IMPORT_ID.match(cell)) for cell in row) > sum(map(bool, row))


def _are_codes_and_questions(upper: Row, lower: Row) -> bool:
    pairs = [(code, question) for code, question in zip(upper, lower, strict=True) if code or question]
    codes = [code for code, _ in pairs]
    if not all(map(all, pairs)) or len(set(codes)) < len(codes) or are_units(lower):
        return False
    is_wordier = sum(map(len, lower)) > sum(map(len, upper))
    asks = any("?" in question for question in lower) and not any("?" in code for code in codes)
    numbered = sum(bool(re.fullmatch(CODE, code)) and " " in question for code, question in pairs)
    restated = sum(plain(code) == plain(question) and code != question for code, question in pairs)
    return is_wordier and (asks or numbered > 1 or restated > 1)


def _is_unlike_the_answers(row: Row, below: Sequence[Row]) -> bool:
    """No cell of it comes again, and most are words above numbers, or above a few answers that repeat."""
    telling = 0
    for cell, cells in zip(row, zip(*below, strict=True), strict=True):
        if not cell:
            continue
        if cell in cells or looks_like_a_value(cell):
            return False
        given = [one for one in cells if not is_missing(one)]
        telling += 2 * len(set(given)) <= len(given) or all(map(looks_like_a_value, given[:10]))
    return telling > 1 and 2 * telling >= sum(map(bool, row))


def _are_questions_and_options(upper: Row, lower: Row) -> bool:
    if not upper[0] or any(map(looks_like_a_value, upper)):
        return False
    is_of_respondents = plain(upper[0]) == _RESPONDENT and not lower[0] and any(lower)
    return is_of_respondents or bool(_fillers(upper, lower))


def _fillers(upper: Row, lower: Row) -> set[str]:
    """The words that stand under a question with one answer. In another language they are known by repeating."""
    under_questions = Counter(cell for above, cell in zip(upper, lower, strict=True) if cell and "?" in above)
    repeated = {cell for cell, count in under_questions.items() if count > 1 and not looks_like_a_value(cell)}
    are_alone = all(above for above, cell in zip(upper[1:], lower, strict=False) if cell in repeated)
    known = {cell for above, cell in zip(upper, lower, strict=True) if above and _RESPONSE.fullmatch(cell)}
    return known | (repeated if are_alone and not lower[0] else set())


def _coded(code: str, question: str) -> Variable:
    """Older exports number their own columns too, as V1 to V10, and give the name in the question's place."""
    if re.fullmatch(r"V\d+", code) and question.isalpha():
        return Variable(question, (code,))
    return Variable(code, (question,))


def _with_options(upper: Row, lower: Row) -> list[Variable]:
    fillers = _fillers(upper, lower)
    variables = []
    question = ""
    for place, (above, option) in enumerate(zip(upper, lower, strict=True)):
        question = above or question
        is_alone = place + 1 == len(upper) or upper[place + 1] or not lower[place + 1]
        if not option or option in fillers:
            variables.append(Variable(above))
        elif above and is_alone:
            variables.append(Variable(above, question=question, option=option))
        else:
            variables.append(Variable(f"{question} {option}", (option,), question=question, option=option))
    return variables


def with_ticks(columns: Sequence[Texts], variables: Sequence[Variable]) -> list[Texts]:
    """A ticked box holds its option's own words, and one that is not ticked is blank. They become yes and no."""
    ticks = {}
    for place, variable in enumerate(variables):
        if variable.option:
            words = pa.array(" ".join(cell.split()) for cell in columns[place].to_pylist())
            is_ticked = np.asarray(pc.equal(words, variable.option))
            if (is_ticked | np.asarray(pc.equal(words, ""))).all():
                ticks[place] = is_ticked
    answered = {variables[place].question for place, is_ticked in ticks.items() if is_ticked.any()}
    return [
        pc.if_else(ticks[place], "yes", "no") if place in ticks and variables[place].question in answered else column
        for place, column in enumerate(columns)
    ]

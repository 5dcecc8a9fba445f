"""One number or date, as a person types it. What cannot be read is an error, and never a missing value."""

import re
import unicodedata
from collections.abc import Mapping
from datetime import datetime, timedelta

from neurowire.data.tables.columns import months
from neurowire.errors import DataError
from neurowire.wording import date_text

Units = Mapping[str, tuple[float, float]]  # for each spelling: the factor and the offset that convert it
LARGEST = 1e30
MONTHS = months.ENGLISH
_FIRST_DAY = datetime(1970, 1, 1)  # from which an example counts its dates
_DATE_PART = r"([0-9]{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]+"

# The page's script uses these too, so they keep to what Python and JavaScript read alike.
PATTERNS = {
    "below": r"^(?:<=?|≤|=<|less than|under|below) *(.+)$",
    "above": r"^(?:(?:>=?|≥|=>|more than|greater than|over|above) *(.+)|(.+?) *\+)$",
    "amount": r"^([-+]?) *([^-+0-9.,]*?) *(-?)([.,]?[0-9](?:[0-9.,' ]*[0-9])?[.,]?(?:e[-+]?[0-9]+)?) *([^0-9].*)?$",
    "plain": r"^(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:e[-+]?[0-9]+)?$",
    "either": r"^[1-9][0-9]{0,2},[0-9]{3}$",
    "grouped": r"^([1-9][0-9]{0,2}([.,' ])(?:[0-9]{2,3}\2)*[0-9]{3})(?:(?!\2)[.,]([0-9]*))?$",
    "pair": r"^(-?[0-9.,]+) *(?:[-/\\x×:]|over) *(-?[0-9.,]+) *[a-z ]*$",
    "date": rf"^{_DATE_PART}{_DATE_PART}([0-9]{{1,4}})(?:[ ,t]+([0-9]{{1,2}}):([0-9]{{2}})(?::([0-9]{{2}}))?)?$",
}
MESSAGES = {
    "number": "This is not a number. Type one such as 12.5, or leave the field empty if it is not known.",
    "either": "This could be {} or {}. Type the one that you mean.",
    "unit": "This field cannot be given in “{}”. Type the number alone, in the same unit as the data.",
    "pair": "Type two numbers such as 126/83, or leave the field empty if they are not known.",
    "date": "Type a date with its whole year, such as 2024-03-31 or 31 March 2024. A time may follow.",
    "converted": "This is read as {}.",
    "code": "The data uses this number for a missing value, so it is read as missing.",
    "limit": "Training never had this kind of limit, so it is read as the number itself.",
}


def tidied(typed: str) -> str:
    """With one spelling for each digit, space, minus and apostrophe, and in small letters."""
    plain = re.sub("[−–]", "-", unicodedata.normalize("NFKC", typed)).replace("’", "'")
    return " ".join(plain.lower().split())


def without_limit(text: str) -> tuple[str, str]:
    """The rest of the text, and its sign: "<", ">" or nothing."""
    for sign, pattern in (("<", "below"), (">", "above")):
        if found := re.match(PATTERNS[pattern], text):
            return next(filter(None, found.groups())), sign
    return text, ""


def read_amount(text: str, units: Units, plausible: tuple[float, float]) -> tuple[float, bool]:
    """In the field's own unit, and whether it had to be converted. The text has been `tidied`."""
    found = re.match(PATTERNS["amount"], text)
    if not found or (found[1] and found[3]):
        raise DataError(MESSAGES["number"])
    sign, before, inner_sign, digits, after = found.groups("")
    readings = _readings(digits)
    unit = (before + after).replace(" ", "")
    if unit and unit not in units:
        raise DataError(MESSAGES["unit"].format(unit) if after and not before else MESSAGES["number"])
    factor, offset = units[unit] if unit else (1, 0)
    direction = -1 if "-" in (sign, inner_sign) else 1
    values = [direction * float(reading) * factor + offset for reading in readings]
    if len(values) > 1:
        values = [value for value in values if plausible[0] <= value <= plausible[1]]
        if len(values) != 1:
            raise DataError(MESSAGES["either"].format(*readings))
    if abs(values[0]) > LARGEST:
        raise DataError(MESSAGES["number"])
    return values[0], (factor, offset) != (1, 0)


def _readings(digits: str) -> list[str]:
    """With a decimal point and no other mark. There are two for such as 1,234."""
    if re.match(PATTERNS["either"], digits):
        return [digits.replace(",", ""), digits.replace(",", ".")]
    if re.match(PATTERNS["plain"], digits):
        return [digits.replace(",", ".")]
    if found := re.match(PATTERNS["grouped"], digits):
        whole, mark, fraction = found.groups("")
        return [f"{whole.replace(mark, '')}.{fraction}"]
    raise DataError(MESSAGES["number"])


def read_date(text: str, day_first: bool | None) -> tuple[float, bool]:
    """In days since 1970, and whether it took `day_first` to tell the day from the month."""
    found = re.match(PATTERNS["date"], text)
    if not found:
        raise DataError(MESSAGES["date"])
    first, middle, last, *time = found.groups("0")
    orders = [(first, middle, last), (last, middle, first), (last, first, middle)]
    moments = list(dict.fromkeys(filter(None, (_moment(*order, time) for order in orders))))
    if not moments:
        raise DataError(MESSAGES["date"])
    days = [(moment - _FIRST_DAY) / timedelta(days=1) for moment in moments]
    if len(days) == 1:
        return days[0], False
    if day_first is None:
        raise DataError(MESSAGES["either"].format(*map(date_text, days)))
    return days[0 if day_first else 1], True


def _moment(year: str, month: str, day: str, time: list[str]) -> datetime | None:
    """None unless it is in the calendar. The month may be the start of its name."""
    hour, minute, second = map(int, time)
    try:
        return (
            datetime(int(year), int(MONTHS.get(month, month)), int(day), hour, minute, second)
            if len(year) == 4
            else None
        )
    except ValueError:
        return None

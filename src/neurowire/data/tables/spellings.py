"""The ways in which people write that there is no value, and a quick test for those that are there."""

import re

MISSING_ANYWHERE = {
    *("", "na", "n/a", "n.a.", "n.a", "nan", "nat", "<na>", "null", "(null)", "\\n", "missing", "(blank)"),
    *("?", "??", ".", "..", "...", "-", "--", "---", "–", "—"),
    *("#n/a", "#na", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "#nv"),
}
# Among categories these may be answers, such as "None" for a medicine.
MISSING_NUMBER = MISSING_ANYWHERE | {
    *("none", "nil", "unknown", "unk", "nd", "n/d", "n.d.", "nk", "n/k", "nr", "blank", "empty", "tbc", "tbd", "k.a."),
    *("not available", "not applicable", "not recorded", "not known", "not done", "no data", "*", ":", "_"),
}
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₩₽₺]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|kr\.?|zł|Kč)"
UNIT = (
    r"(?:%|‰|°[CF]?|(?i:[kmµμn]?g|[kcm]?m|[md]?l|lbs?|oz|ft|mi|mph|km/h|m/s|mmhg|bpm|kcal|kwh|kg/m[2²]"
    r"|[mµμnup]?(?:g|mol|i?u)/[dm]?l|secs?|ms|mins?|minutes?|hrs?|hours?|days?|weeks?|months?|yrs?|years?))"
)
_VALUE = re.compile(
    rf"[<>≤≥=~(+\-−\s]*{CURRENCY}?[\s\-−]*[.,]?\d[\d\s.,:'’/+\-eETZ]*(?:{CURRENCY}|{UNIT}|(?i:[ap]m|utc))?\)?"
)
_WORDY_DATE = re.compile(
    rf"(?:[a-z]+,? )?(?:\d\d?(?:st|nd|rd|th)?[-./ ]*)?(?:{'|'.join(MONTHS)})[a-z]*[-.,/ ]*\d[-\d,/: .stndrhapm]*"
    r"|\d{4}(?:年\d\d?月(?:\d\d?日)?|[-/ ][a-z]{3}[-/ ]\d\d?)",
    re.IGNORECASE,
)
_AMOUNT = re.compile(
    r"\b(income|salary|salaries|wages?|earnings|earned|pay|paid|prices?|costs?|charges?|charged|billed|amount|revenue"
    r"|sales|spend|budget|balance|value|premium|tariff|fees?|rent|tax|loan|debt|profit|reimbursement|gdp"
    r"|total|sum|count|mean|median|average|avg|population|pop|platelets|visits|steps"
    r"|mileage|odometer|miles|distance|area|volume|height|length|width|depth|dose|score"
    r"|salaire|revenus?|prix|montant|poids|salario|sueldo|ingresos?|precio|importe|peso|stipendio|reddito|prezzo)\b"
    r"|(weight|gehalt|einkommen|lohn|preis|kosten|betrag|umsatz|gewicht|anzahl|inkomen|salaris|prijs|bedrag)\b"
    r"|\b(usd|eur|gbp|chf|km)\b|. ([kmµ]?g|[cm]m|[mµud]l|lbs?|ft|sqft|m2|kcal|kwh)$"
)


def is_named_as_an_amount(name: str) -> bool:
    """By what it measures, or by a unit."""
    return bool(_AMOUNT.search(words_of(name)) or re.search("[$€£¥]", name))


def is_missing(text: str) -> bool:
    return text.lower() in MISSING_NUMBER


def looks_like_a_value(text: str) -> bool:
    """Like a number, a time or a date."""
    return len(text) < 60 and bool(_VALUE.fullmatch(text) or _WORDY_DATE.fullmatch(text))


def words_of(name: str) -> str:
    """A column's name in lower case with single spaces, however its words were joined."""
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))

"""The form's fields: one for each of the file's columns. They know the preparation, and none of the rows."""

from neurowire.exchange.form.fields.field import MISSING, FormField, TypedField
from neurowire.exchange.form.fields.measures import AmountField, DateField, PairField
from neurowire.exchange.form.fields.options import ChoiceField, TicksField
from neurowire.exchange.form.fields.text import TextField

__all__ = [
    "MISSING",
    "AmountField",
    "ChoiceField",
    "DateField",
    "FormField",
    "PairField",
    "TextField",
    "TicksField",
    "TypedField",
]

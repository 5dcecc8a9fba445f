"""What a model is for, in its maker's words. Reports and exported forms quote it."""

from pydantic import Field, ValidationError, field_validator

from neurowire.data.record import Record
from neurowire.errors import SettingError

MOST_CHARACTERS = 5000  # in each statement
NOT_STATED = "This has not been stated."


class Purpose(Record):
    use: str = Field(
        "",
        title="Purpose",
        description="What the model is for, and who will use it.",
        max_length=MOST_CHARACTERS,
    )
    population: str = Field(
        "",
        title="Population",
        description="Who or what the rows are, and where and when they were collected.",
        max_length=MOST_CHARACTERS,
    )
    outcome: str = Field(
        "",
        title="Outcome",
        description="Exactly what is predicted, and how and when it was recorded.",
        max_length=MOST_CHARACTERS,
    )

    @field_validator("*", mode="before")
    @classmethod
    def _tidied(cls, text: object) -> object:
        """A terminal can pass on half a character, which no file could hold."""
        return text.encode(errors="replace").decode().strip() if isinstance(text, str) else text

    def statements(self) -> dict[str, str]:
        """By their titles. One that is empty says so."""
        return {str(field.title): getattr(self, name) or NOT_STATED for name, field in Purpose.model_fields.items()}

    def changed(self, **statements: str | None) -> "Purpose":
        """A statement that is None stays as it was."""
        given = {name: text for name, text in statements.items() if text is not None}
        try:
            return Purpose.model_validate(dict(self) | given)
        except ValidationError:
            raise SettingError(
                f"A purpose, population or outcome is a text of at most {MOST_CHARACTERS:,} characters."
            ) from None

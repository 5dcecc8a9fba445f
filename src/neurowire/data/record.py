from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """Immutable, checked when it is made, and saved as JSON."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)  # most are not used in most runs

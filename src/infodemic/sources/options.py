"""What a user can tell the readers when a file does not speak for itself."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, TypedDict

from pydantic import BeforeValidator, Field, field_validator

from infodemic.settings import Settings


def _several(value: Any) -> tuple[Any, ...]:
    values = value if isinstance(value, list | tuple | set) else [value]
    return tuple(str(one) for one in values)


Several = Annotated[tuple[str, ...], BeforeValidator(_several)]
OneOrSeveral = str | int | Sequence[str | int]
DateOrder = Literal["auto", "day-first", "month-first"]


class ReadOptions(Settings):
    text_column: Several = Field((), description="Name or number of the column with the posts.")
    label_column: Several = Field((), description="Name or number of the column with the labels.")
    id_column: Several = Field((), description="Name or number of the column with the ids.")
    date_column: Several = Field((), description="Name or number of the column with the posts' dates.")
    date_order: DateOrder = Field("auto", description="For dates such as 05/03/2024: day-first, month-first or auto.")
    reach_column: Several = Field((), description="A column that counts a post's reach. Repeat to add several up.")
    author_column: Several = Field((), description="Name or number of the column with the posts' authors.")
    image_column: Several = Field((), description="Name or number of a column with image files beside the table.")
    misinfo_value: Several = Field((), description="A label that means misinformation. Repeat for several.")
    reliable_value: Several = Field((), description="A label that means reliable. Repeat for several.")
    skip_value: Several = Field((), description="A label that means unlabelled. Repeat for several.")
    no_header: bool = Field(False, description="Files whose first row names no known column have no header.")
    quotes: Literal["auto", "enclose", "plain"] = Field(
        "auto", description="In CSV and TSV: enclose (a quoted cell may span lines), plain (each line is a row), auto."
    )
    sheet: str | None = Field(None, description="The workbook's sheet, if several hold posts.")
    encoding: str | None = Field(None, description="For text that is not UTF-8, UTF-16 or Windows-1252.")
    data_dir: Path | None = Field(None, description="The folder that holds the public corpora.")

    @field_validator("encoding")
    @classmethod
    def _is_known(cls, name: str | None) -> str | None:
        try:
            "".encode(name or "utf-8")
        except LookupError:
            raise ValueError("expected the name of an encoding, such as shift_jis") from None
        return name


class ReadKeywords(TypedDict, total=False):
    """`ReadOptions`, as the keywords that Python's verbs take."""

    text_column: OneOrSeveral
    label_column: OneOrSeveral
    id_column: OneOrSeveral
    date_column: OneOrSeveral
    date_order: DateOrder
    reach_column: OneOrSeveral
    author_column: OneOrSeveral
    image_column: OneOrSeveral
    misinfo_value: OneOrSeveral
    reliable_value: OneOrSeveral
    skip_value: OneOrSeveral
    no_header: bool
    quotes: Literal["auto", "enclose", "plain"]
    sheet: str | None
    encoding: str | None
    data_dir: str | Path | None

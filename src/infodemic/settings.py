"""Frozen, typed settings, checked once at the edge."""

from collections.abc import Mapping
from pathlib import PurePath
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from infodemic.errors import InputError

Device = Literal["auto", "cpu", "cuda", "mps"]


def option_name(key: str) -> str:
    return "--" + key.replace("_", "-")


class Settings(BaseModel):
    """Each field is a command-line option, a key of the `--config` file and a Python keyword."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)

    @classmethod
    def parse(cls, values: Mapping[str, Any], owner: str) -> Self:
        try:
            return cls.model_validate({key: value for key, value in values.items() if value is not None})
        except ValidationError as error:
            problem = error.errors()[0]
            option = option_name(str(problem["loc"][0]))
            if problem["type"] == "extra_forbidden":
                known = ", ".join(map(option_name, cls.model_fields))
                raise InputError(f"{option} is not a setting of {owner}. Its settings are {known}.") from None
            raise InputError(f"{option}: {problem['msg']}, but it is {problem['input']!r}.") from None


class MethodSettings(Settings):
    """What every method takes."""

    seed: int = Field(0, ge=0, lt=2**32, description="The same seed gives the same result.")


class EncoderSettings(MethodSettings):
    encoder: str | None = Field(None, description="A Hugging Face encoder's name, or a folder that holds one.")
    device: Device = Field("auto", description="Where to run: auto, cpu, cuda or mps.")

    @field_validator("encoder", mode="before")
    @classmethod
    def _take_path(cls, value: Any) -> Any:
        return str(value) if isinstance(value, PurePath) else value


class AdaptingSettings(EncoderSettings):
    """What every method that learns from the target takes."""

    prevalence: float | None = Field(None, gt=0, lt=1, description="The topic's share of misinformation, if known.")

"""The settings of the `fast` method."""

from typing import Literal

from pydantic import Field, field_serializer, field_validator

from infodemic.encoders.embedding import MAX_WINDOWS
from infodemic.records.labelled import content_checksum
from infodemic.settings import AdaptingSettings
from infodemic.sources.options import Several


class FastSettings(AdaptingSettings):
    describe_misinfo: Several = Field((), description="A sentence that describes misinformation. Repeatable.")
    describe_reliable: Several = Field((), description="A sentence that describes harmless posts. Repeatable.")
    prefix: str | None = Field(None, description="Put before each post. Default: 'query: ' for an E5 encoder.")
    precision: Literal["auto", "fp32"] = Field(
        "auto", description="auto (8 bits for the default encoders on a CPU, fp16 on a GPU), or fp32."
    )
    max_windows: int = Field(MAX_WINDOWS, ge=1, le=16, description="Read this many windows of 256 tokens of a post.")
    max_target_posts: int = Field(10_000, ge=10, description="Adapt on a sample of this many posts, and score all.")
    max_source_posts: int = Field(5_000, ge=10, description="Learn from a sample of this many posts of each source.")

    @field_validator("describe_misinfo", "describe_reliable")
    @classmethod
    def _have_text(cls, sentences: tuple[str, ...]) -> tuple[str, ...]:
        if not all(sentence.strip() for sentence in sentences):
            raise ValueError("a description should have words")
        return sentences

    @field_serializer("describe_misinfo", "describe_reliable")
    def _as_checksum(self, sentences: tuple[str, ...]) -> str | None:
        """Users paste posts here, and a manifest holds no post text."""
        return content_checksum(sentences) if sentences else None

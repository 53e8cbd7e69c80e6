"""The settings of the `fast` method."""

from pydantic import Field, field_serializer, field_validator

from infodemic.io.options import Several
from infodemic.settings import AdaptingSettings
from infodemic.text.labelled import content_checksum


class FastSettings(AdaptingSettings):
    describe_misinfo: Several = Field((), description="A sentence that describes misinformation. Repeat for several.")
    describe_reliable: Several = Field((), description="A sentence that describes reliable posts. Repeat for several.")
    prefix: str | None = Field(None, description="Put before each post. Default: 'query: ' for an E5 encoder.")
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

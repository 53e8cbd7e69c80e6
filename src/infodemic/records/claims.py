"""Claims, as a workspace keeps them from day to day."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Claim:
    """One checkable statement, with a number that it keeps for good."""

    id: int
    wording: str
    """Its clearest post, or a model's sentence. Empty once a purge has removed the post that it quoted."""
    by_model: bool = False
    examples: tuple[str, ...] = ()
    """A few different posts that repeat it, the clearest first. New posts join it by these and by its wording."""
    story: int = 0
    """The number of the event or rumour that it belongs to, which it keeps too. 0 until it has one."""
    by_person: bool = False
    """Whether someone typed its wording."""

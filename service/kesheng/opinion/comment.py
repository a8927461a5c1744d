"""Define a comment as read, which is the document that the API returns and the store keeps."""

from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict, Field

from kesheng.opinion.topics import Concern, RemarkKind

Sentiment = Literal["positive", "negative", "mixed", "neutral"]
SENTIMENTS: tuple[Sentiment, ...] = get_args(Sentiment)


def sentiment_of(*, praises: bool, faults: bool) -> Sentiment:
    if praises:
        return "mixed" if faults else "positive"
    return "negative" if faults else "neutral"


class Document(BaseModel):
    model_config = ConfigDict(frozen=True)


class AspectOpinion(Document):
    """What a comment says of one side of the class."""

    aspect: str = Field(description="The aspect's key, such as `pace`.")
    sentiment: Sentiment = Field(description="The comment's opinion of this aspect.")
    polarity: float = Field(ge=-1, le=1, description="From -1, complaint, to 1, praise.")


class Evidence(Document):
    """Words that moved the decision."""

    text: str = Field(description="The words, as the comment has them.")
    start: int = Field(ge=0, description="Offset of the first character, in code points.")
    end: int = Field(ge=0, description="Offset just past the last character.")
    weight: float = Field(description="Log-odds added for praise (+) or for complaint (-).")


class Remark(Document):
    """A stretch of a comment that makes one point, and can be quoted alone."""

    start: int = Field(ge=0, description="Offset of the first character, in code points.")
    end: int = Field(ge=0, description="Offset just past the last character.")
    kind: RemarkKind = Field(
        description="A `suggestion` is a wish for change, and an `improvement` is one noticed."
    )
    topic: str | None = Field(
        default=None, description="A fault, such as `too_fast`, or a common question, if it is one."
    )
    aspects: tuple[str, ...] = Field(description="Their keys. Empty for a general remark.")
    confidence: float = Field(ge=0, le=1, description="The chance that its sentiment is right.")


class Comment(Document):
    """One comment and what it says."""

    text: str = Field(description="The comment, exactly as given.")
    sentiment: Sentiment = Field(description="`neutral` means no opinion, as in a question.")
    polarity: float = Field(
        ge=-1, le=1, description="The lean, from -1 to 1. It is 0 when no word is known."
    )
    confidence: float = Field(ge=0, le=1, description="The chance that `sentiment` is right.")
    aspects: tuple[AspectOpinion, ...] = Field(description="What was praised or faulted.")
    evidence: tuple[Evidence, ...] = Field(description="The deciding words, in text order.")
    teaching: Sentiment = Field(
        description="What the score counts: `sentiment` without remarks on room and equipment. "
        "Praise with a wish beside it is `positive`."
    )
    only_wishes: bool = Field(
        default=False, description="It asks for a change in the teaching, and makes no complaint."
    )
    remarks: tuple[Remark, ...] = Field(default=(), description="Its points, in text order.")
    concerns: tuple[Concern, ...] = Field(default=(), description="Why a person should read it.")
    model_version: str = Field(default="", description="The version of the reader that read it.")

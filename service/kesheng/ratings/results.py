"""What an analysis finds. It names teachers and courses, and nothing that could name a student."""

from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from kesheng.ratings.rules import Ranking
from kesheng.tables.account import Account

NAME_JOINER = " · "

WeightSource = Literal["equal", "file", "school", "chosen"]
Unranked = Literal["not in the timetable", "low response rate", "few responses"]


class Result(BaseModel):
    model_config = ConfigDict(frozen=True)


class Item(Result):
    name: str
    column: str
    low: float = Field(description="The worst point. Every figure is turned so that high is good.")
    high: float
    best: str = Field(description="The best answer, as the file writes it.")
    worst: str
    grounds: str = Field(description="How the direction was decided, in Chinese.")


class Interpretation(Result):
    """How the questionnaire's file was read: its items, its groups and the columns left out."""

    file: str
    items: list[Item]
    group: list[str] = Field(description="The columns that make a group.")
    labels: dict[str, str] = Field(description="What each labelling column was taken for.")
    overall: str | None
    left_out: dict[str, str] = Field(description="Each unused column, and why, in Chinese.")
    blank_rows: int = Field(description="Rows that answer no item. They are not responses.")


class Formula(Result):
    """How scores and ranks were worked out. The defaults describe an older version's results."""

    weights: dict[str, float] = Field(default={}, description="Each item's share of the score.")
    source: WeightSource = "equal"
    trim_percent: float = Field(default=0, description="Of each group's responses, at each end.")
    ranking: Ranking | None = None
    is_exception: bool = Field(default=False, description="Some of it was set for this file alone.")


class Indicator(Result):
    name: str
    mean: float = Field(description="On the item's own scale.")
    score: float = Field(description="From 0 to 100.")
    distribution: dict[str, int] = Field(description="Responses at each point, best first.")


class Cluster(Result):
    name: str
    size: int
    mode: list[float] = Field(description="The centre: a point for each item.")
    profile: list[float] = Field(description="Its members' mean for each item.")
    score: float
    by_term: dict[str, int] = Field(description="Its size in each term, in order of time.")
    trend: Literal["rising", "falling", "steady"] | None = Field(description="Of its share.")


class Clustering(Result):
    k: int
    elbow: int = Field(description="The K that the SSE suggests.")
    sse: list[float] = Field(description="For K = 1, 2, ...")
    clusters: list[Cluster] = Field(description="Best first.")


class Place(Result):
    """A group's rank among its peers: those of the same term, and alike as the rules ask."""

    rank: int
    of: int
    median: float
    verdict: Literal["above", "level", "below"] = Field(description="The interval by the median.")
    band: int | None = Field(default=None, description="Those that cannot be told apart share one.")
    bands: int | None = None
    among: str = Field(default="", description="What the peers have in common.")


class Setting(Result):
    """What the timetable, or else the file, says of a group's classes."""

    class_size: int | None = Field(default=None, description="Of all its classes together.")
    classes: int = 1
    department: str = ""
    kind: str = ""
    is_unlisted: bool = Field(default=False, description="Its term's timetable lacks it.")


class GroupResult(Result):
    """The figures of one class, teacher or course. A withheld one has only its count."""

    name: str
    teacher: str | None = None
    course: str | None = None
    term: str | None = Field(default=None, description="As 2026-2027-1, where it can be.")
    count: int = Field(description="Its responses, with any that were trimmed.")
    trimmed: int = Field(default=0, description="At both ends together.")
    setting: Setting = Setting()
    withheld: bool = False
    score: float | None = Field(default=None, description="0 for the worst answers, 100 the best.")
    interval: tuple[float, float] | None = Field(default=None, description="95%.")
    cleaned_score: float | None = Field(default=None, description="Without abnormal responses.")
    abnormal: int | None = None
    uniform: int | None = Field(default=None, description="Responses with one answer throughout.")
    item_means: dict[str, float] = Field(default={}, description="On each item's own scale.")
    item_scores: dict[str, float] = Field(default={}, description="From 0 to 100.")
    weakest: str | None = None
    place: Place | None = None
    unranked: Unranked | None = None
    cluster: str | None = None

    @property
    def name_without_term(self) -> str:
        return NAME_JOINER.join(part for part in self.name.split(NAME_JOINER) if part != self.term)


class Department(Result):
    """Its groups that are not withheld, each counting for its responses."""

    name: str
    term: str | None
    groups: int
    count: int
    score: float | None
    item_scores: dict[str, float]


class Standings(Result):
    results: list[GroupResult]
    clustering: Clustering | None = Field(description="Null when there are too few to cluster.")


class Rated(NamedTuple):
    """This is whom a row is about, in the file's words. What the file does not say is empty."""

    teacher: str = ""
    staff_number: str = ""
    course: str = ""  # its name, or else its code
    department: str = ""
    term: str = ""
    code: str = ""
    section: str = ""

    @property
    def names_a_teacher(self) -> bool:
        return bool(self.teacher or self.staff_number)

    @property
    def is_named(self) -> bool:
        return self.names_a_teacher or bool(self.course)


class Identity(Result):
    """What the file says of one teacher, for finding their account."""

    name: str
    staff_numbers: list[str]  # with no leading zeros
    subjects: list[Rated] = []  # each way in which their rows name them and a course


class Flag(Result):
    row: int = Field(description="Among the rows of data, from 0.")
    line: int = Field(description="As Excel numbers it.")
    group: str
    cosine: float
    answers: list[float | None]
    corrected: list[float] | None


class Grading(Result):
    """The weighted naive Bayes that learned the overall grade from the items."""

    learned_from: int
    accuracy: float = Field(description="On responses held out, in five folds.")
    unweighted_accuracy: float
    commonest_accuracy: float = Field(description="Of always guessing the commonest grade.")
    weights: dict[str, float] = Field(description="Each item's share, the heaviest first.")
    given: dict[str, int] = Field(description="Responses with each grade, best first.")
    predicted: dict[str, int]
    grades: list[str | None] = Field(description="The model's grade for each row of data.")
    filled_in: dict[int, str] = Field(description="Those of the lines that gave no grade.")


class Analysis(Clustering):
    """A questionnaire's results for the quality office. Its own clusters are of responses."""

    responses: int
    score: float
    score_by_term: dict[str, float]
    indicators: list[Indicator]
    weakest: str | None
    abnormal: list[int] = Field(description="Rows of data, from 0.")
    flags: list[Flag]
    corrected: bool = Field(description="Abnormal responses were clustered once corrected.")
    uniform: list[int] = Field(description="Rows with one answer throughout, from 0.")
    uniform_lines: list[int]
    groups: list[GroupResult]
    group_clustering: Clustering | None
    teachers: Standings | None = Field(description="Each teacher's classes together, by term.")
    courses: Standings | None
    departments: list[Department]
    formula: Formula
    grading: Grading | None
    identities: dict[str, Identity] = Field(description="By each result's `teacher`.")
    min_group: int
    reading: Interpretation
    account: Account

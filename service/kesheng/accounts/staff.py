"""Who is asking, and what their role lets them do."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, Self

from kesheng.errors import Conflict, Forbidden
from kesheng.store.schema import Role, UserRow

OFFICE = (Role.ADMINISTRATOR, Role.HEAD, Role.OFFICER)
READERS = (*OFFICE, Role.DEAN)  # of other people's courses
MANAGERS = (Role.ADMINISTRATOR, Role.HEAD)  # who invite people, and read the audit log


class Taught(Protocol):
    """This is a course, or a row that says whose course something belongs to."""

    @property
    def teacher_id(self) -> str | None: ...

    @property
    def colleague_id(self) -> str | None: ...

    @property
    def department(self) -> str: ...


@dataclass(frozen=True)
class Staff:
    username: str
    name: str
    role: Role
    department: str = ""
    user_id: str | None = None  # None for an API token or the command line
    handles_cases: bool = False
    more_departments: tuple[str, ...] = ()
    former_names: tuple[str, ...] = ()

    @classmethod
    def of(cls, user: UserRow) -> Self:
        handles_cases = user.handles_cases or user.role is Role.COUNSELLOR
        person = user.username, user.name, user.role, user.department, user.id
        lists = tuple(user.more_departments or ()), tuple(user.former_names or ())
        return cls(*person, handles_cases, *lists)

    @property
    def is_administrator(self) -> bool:
        return self.role is Role.ADMINISTRATOR

    @property
    def is_office(self) -> bool:
        return self.role in OFFICE

    @property
    def is_reader(self) -> bool:
        return self.role in READERS

    @property
    def is_supervisor(self) -> bool:
        return self.role is Role.SUPERVISOR

    @property
    def is_manager(self) -> bool:
        return self.role in MANAGERS

    @property
    def is_reviewer(self) -> bool:
        return self.is_office or self.handles_cases

    @property
    def departments(self) -> tuple[str, ...]:
        """Any role but a teacher's serves these or, with none, the whole school."""
        listed = () if self.is_administrator else (self.department, *self.more_departments)
        return tuple(filter(None, listed))

    def serves(self, department: str) -> bool:
        return department in self.departments or not self.departments

    def serves_all(self, departments: Sequence[str]) -> bool:
        """None at all stands for the whole school."""
        return all(map(self.serves, departments or [""]))

    def teaches(self, course: Taught) -> bool:
        return self.user_id is not None and self.user_id in (course.teacher_id, course.colleague_id)

    def owns(self, course: Taught) -> bool:
        return self.user_id is not None and self.user_id == course.teacher_id

    def oversees(self, department: str) -> bool:
        return self.is_office and self.serves(department)

    def reads(self, department: str) -> bool:
        return self.is_reader and self.serves(department)

    def handles(self, department: str) -> bool:
        return self.handles_cases and self.serves(department)

    def may_see(self, course: Taught) -> bool:
        return self.teaches(course) or self.reads(course.department)

    def may_change(self, course: Taught) -> bool:
        return self.teaches(course) or self.oversees(course.department)

    def may_review(self, course: Taught) -> bool:
        """Officers teach too, and must not decide on their own classes."""
        return self.oversees(course.department) and not self.teaches(course)

    def observes(self, course: Taught) -> bool:
        """This gives no sight of the course, whose pages show what students said."""
        is_anothers = course.teacher_id is not None and not self.teaches(course)
        return self.is_supervisor and self.serves(course.department) and is_anothers

    def is_shown_observations_of(self, course: Taught) -> bool:
        """They are about one teacher, so a colleague who shares the class is not."""
        return self.owns(course) or self.reads(course.department)

    def require_sight_of(self, course: Taught) -> None:
        if not self.may_see(course):
            raise Forbidden("This is not one of your courses.")

    def require_charge_of(self, course: Taught) -> None:
        self.require_sight_of(course)
        if not self.may_change(course):
            raise Forbidden("Your role does not allow this.")

    def require_review_of(self, course: Taught) -> None:
        if not self.may_review(course):
            raise Forbidden("Only an officer who does not teach this course can do this.")

    def require(self, *roles: Role) -> None:
        if self.role not in roles:
            raise Forbidden("Your role does not allow this.")


def left_to_the_office() -> Conflict:
    return Conflict("The quality office entered this, and only it can change it.")


COMMAND_LINE = Staff("(command line)", "(command line)", Role.ADMINISTRATOR)

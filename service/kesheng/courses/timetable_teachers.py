"""Finds the account of each teacher in a timetable, and keeps namesakes apart."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from kesheng.accounts.staff import Staff
from kesheng.accounts.users import as_username
from kesheng.courses.timetable import Entry
from kesheng.courses.timetable_cells import bare
from kesheng.courses.timetable_changes import Teacher, TeacherChange, id_for
from kesheng.courses.timetable_records import Records
from kesheng.errors import BadInput, Message
from kesheng.tables.table import fold


class Faculty:
    """These are the school's accounts, as they will be after the entries that were looked up."""

    def __init__(
        self, staff: Staff, import_id: str, records: Records, entries: Sequence[Entry]
    ) -> None:
        self._staff, self._import_id, self._records = staff, import_id, records
        self._notes: dict[str, Message] = {}
        self.accounts: dict[str, Teacher] = {}
        self._by_username: dict[str, str] = {}
        self._by_number: dict[str, dict[str, None]] = defaultdict(dict)  # ids, in order
        self._by_name: dict[str, dict[str, None]] = defaultdict(dict)
        nobodies = records.placeholder_ids()
        self._reserved = {records.teachers[each].username for each in nobodies}
        for teacher in records.teachers.values():
            if teacher.id not in nobodies:
                self._keep(teacher)
        self._subjects = {(c.teacher_id, c.term, fold(c.name)) for c in records.courses.values()}
        self._with_work = {records.courses[each].teacher_id for each in records.with_work}
        self._numbered: dict[str, list[Entry]] = defaultdict(list)  # by name
        for entry in entries:
            if entry.staff_number:
                self._numbered[fold(entry.teacher)].append(entry)
        self._found: dict[tuple[str, str], str] = {}

    def id_of(self, entry: Entry) -> str | None:
        """Look up the entries that have a name and a number first, as the others rely on them."""
        if not entry.staff_number:
            return self._named(entry).id if entry.teacher else None
        person = entry.staff_number, fold(entry.teacher)
        if person not in self._found:
            self._found[person] = self._numbered_as(entry).id
        return self._found[person]

    def changes(self, listed_ids: Collection[str | None]) -> Iterator[TeacherChange]:
        for after in self.accounts.values():
            before, note = self._records.teachers.get(after.id), self._notes.get(after.id)
            if after.id in listed_ids and (note or after != before):
                yield TeacherChange(before, after, note)

    def _numbered_as(self, entry: Entry) -> Teacher:
        number, name = entry.staff_number, fold(entry.teacher)
        holders = self._all(self._by_number[bare(number)])
        holder = next((each for each in holders if each.username == number), None)
        if not name:
            if holder is None and len(holders) != 1:
                raise BadInput(
                    "No account has the staff number {number}. Add the name.", number=number
                )
            return holder or holders[0]
        if alike := [each for each in holders if fold(each.name) == name]:
            in_use = self._records.in_use
            found = max(alike, key=lambda each: (each.id in in_use, len(each.username)))
            self._tell_of_twin(found, alike)
            is_fuller = len(number) > len(found.username) and holder is None
            return self._rename(found, number, found.name) if is_fuller else found
        if holder and (fold(holder.name) == number or self._is_misspelt(holder, entry)):
            return self._rename(holder, number, entry.teacher)
        if holder:
            raise BadInput(
                "The staff number {number} belongs to {name}.", number=number, name=holder.name
            )
        if made_from_name := self._made_from_name(entry):
            return self._rename(made_from_name, number, made_from_name.name)
        return self._add(entry, number)

    def _is_misspelt(self, holder: Teacher, entry: Entry) -> bool:
        """Tell a corrected name from a mistyped number, which would rename someone else."""
        still_listed = (bare(each.staff_number) for each in self._numbered[fold(holder.name)])
        return (
            self._teaches(holder, entry)
            and holder == self._records.teachers.get(holder.id)
            and not (holder.id in self._records.in_use or holder.id in self._with_work)
            and bare(holder.username) not in still_listed
            and not self._records.why_fixed(self._staff, holder)
        )

    def _made_from_name(self, entry: Entry) -> Teacher | None:
        """Of several numbers with its name, the account is the one that alone has its courses."""
        found = self._with_username(as_username(entry.teacher))
        if found is None or found.id not in self._records.teachers:
            return None
        namesakes = self._numbered[fold(entry.teacher)]
        claims = [each for each in namesakes if self._teaches(found, each)] or [
            each for each in namesakes if self._is_at_home(found, each)
        ]
        numbers = {bare(each.staff_number) for each in claims}
        return found if numbers == {bare(entry.staff_number)} else None

    def _named(self, entry: Entry) -> Teacher:
        username = as_username(entry.teacher)
        holder = self._with_username(username)
        namesakes = self._all(self._by_name[fold(entry.teacher)]) or ([holder] if holder else [])
        if not namesakes:
            return self._add(entry, username)
        fitting = [each for each in namesakes if self._teaches(each, entry)] or [
            each for each in namesakes if self._is_at_home(each, entry)
        ]
        if len(fitting) != 1:
            raise BadInput("{name} may be two people. Add the column 工号.", name=entry.teacher)
        return fitting[0]

    def _teaches(self, teacher: Teacher, entry: Entry) -> bool:
        return (teacher.id, entry.term, fold(entry.course)) in self._subjects

    def _is_at_home(self, teacher: Teacher, entry: Entry) -> bool:
        is_open = (
            not (entry.department and teacher.department)
            and teacher.id not in self._records.privileged
        )
        return is_open or teacher.department == entry.department

    def _add(self, entry: Entry, username: str) -> Teacher:
        if username in self._reserved:
            raise BadInput("The username {username} is taken.", username=username)
        teacher_id = id_for(self._import_id, username)
        teacher = Teacher(teacher_id, username, entry.teacher, entry.department)
        known = self._all(self._by_name[fold(entry.teacher)].keys() & self._records.teachers.keys())
        self._tell_of_twin(teacher, [each for each in known if self._is_at_home(each, entry)])
        return self._keep(teacher)

    def _rename(self, teacher: Teacher, username: str, name: str) -> Teacher:
        """An account that this importer may not rename still gets its courses."""
        if username in self._reserved:
            raise BadInput("The username {username} is taken.", username=username)
        if reason := self._records.why_fixed(self._staff, teacher):
            self._notes[teacher.id] = Message.of(
                "{reason} Ask an administrator to make it {name} ({username}).",
                reason=reason,
                name=name,
                username=username,
            )
            return teacher
        if teacher.id in self._records.in_use and username != teacher.username:
            self._notes[teacher.id] = Message.of(
                "Tell them to sign in as {username} from now on. Their password stays.",
                username=username,
            )
        del self._by_name[fold(teacher.name)][teacher.id]
        del self._by_number[bare(teacher.username)][teacher.id]
        del self._by_username[teacher.username]
        self._reserved.add(teacher.username)  # one statement cannot free a name and take it
        self._reserved.discard(username)
        return self._keep(teacher._replace(username=username, name=name))

    def _tell_of_twin(self, teacher: Teacher, alike: Iterable[Teacher]) -> None:
        if twins := sorted(each.username for each in alike if each.id != teacher.id):
            self._notes[teacher.id] = Message.of(
                "The account {username} has the same name. If they are one person, "
                "an administrator can merge the two.",
                username=twins[0],
            )

    def _keep(self, teacher: Teacher) -> Teacher:
        self.accounts[teacher.id] = teacher
        self._by_username[teacher.username] = teacher.id
        self._by_number[bare(teacher.username)][teacher.id] = None
        self._by_name[fold(teacher.name)][teacher.id] = None
        return teacher

    def _with_username(self, username: str) -> Teacher | None:
        return self.accounts.get(self._by_username.get(username, ""))

    def _all(self, ids: Iterable[str]) -> list[Teacher]:
        return [self.accounts[each] for each in ids]

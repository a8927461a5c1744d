import pytest

from kesheng.accounts.tokens import digest
from kesheng.errors import Conflict, NotFound
from kesheng.feedback import marks
from kesheng.school_model import training
from tests.service_helpers import (
    COMPLAINT,
    PRAISE,
    add_staff,
    close_lesson,
    finished,
    open_lesson,
    read_score,
    reader,
    say,
)


def test_only_accepted_marks_train_the_model_and_none_changes_a_score(database):
    teacher, officer = (add_staff(database, name, "officer") for name in ("teacher", "officer"))
    lesson, slang, wanted = open_lesson(database, staff=teacher), "这节课blick", "negative"
    assert reader().read(slang).sentiment != wanted
    accepted, rejected, *_ = map(digest, say(database, lesson, slang, COMPLAINT, PRAISE, PRAISE))
    score = close_lesson(database, lesson.id)
    marks.mark_misread(database, teacher, accepted, wanted)
    marks.mark_misread(database, teacher, rejected, "positive")
    with pytest.raises(NotFound):
        marks.decide_mark(database, teacher, rejected, accept=True)

    marks.decide_mark(database, officer, accepted, accept=True)
    marks.decide_mark(database, officer, rejected, accept=False)
    with pytest.raises(Conflict):
        marks.decide_mark(database, officer, rejected, accept=True)
    root = add_staff(database, "root", "administrator")
    assert finished(database, root, training.start(database, root)) == {"still_misread": 0}

    assert reader().read(slang).sentiment == wanted
    assert reader().read(COMPLAINT).sentiment == "negative"
    assert read_score(database, lesson.id) == score
    assert training.count_corrections(database) == 0

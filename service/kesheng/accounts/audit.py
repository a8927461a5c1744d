"""The log of what staff did. It never holds a comment, nor anything that a student did."""

from enum import StrEnum

from sqlalchemy.orm import Session

from kesheng.accounts.staff import Staff
from kesheng.chinese import in_chinese
from kesheng.errors import Message
from kesheng.store.analysis_schema import AnalysisRow
from kesheng.store.schema import AuditRow, CourseRow, LessonRow
from kesheng.store.speech_schema import LectureRow

PAGE_SIZE = 200


class Action(StrEnum):
    SIGN_IN = "signed in"
    SET_PASSWORD = "set a password"
    END_PASSWORD = "gave up their password for their school account"
    SAVE_USER = "saved a user"
    RENAME_USER = "renamed a user"
    MERGE_USERS = "merged two users"
    UNLOCK_FORMER_ACCOUNT = "unlocked a merged account"
    ADD_DEPARTMENT = "added a department"
    RENAME_DEPARTMENT = "renamed a department"
    EXPORT_LOG = "exported the audit log"
    INVITE = "made an invitation link"
    SAVE_SCHOOL = "saved the school's name and contact"
    ADD_CHANNEL = "added an address for alerts"
    REMOVE_CHANNEL = "removed an address for alerts"
    START_NOTICES = "turned closing messages on"
    STOP_NOTICES = "turned closing messages off"
    CREATE_TOKEN = "created a token"
    REVOKE_TOKEN = "revoked a token"
    SET_TERM = "set the first day of a term"
    SET_RULES = "changed the rules for scores and ranks"
    SAVE_COURSE = "saved a course"
    SET_ROOM = "set a course's room"
    REPLACE_CODE = "replaced a lasting code"
    SET_BELLS = "set a term's bells and days off"
    SET_TIMES = "corrected a course's times"
    START_SCHEDULE = "had lessons open by themselves"
    STOP_SCHEDULE = "stopped lessons opening by themselves"
    SKIP_DAY = "skipped a day"
    UNSKIP_DAY = "took back a skipped day"
    RENAME_COURSE = "renamed a course"
    MOVE_COURSE = "moved a course to another term or department"
    MERGE_COURSES = "merged two courses"
    ARCHIVE_COURSE = "archived a course"
    RESTORE_COURSE = "restored a course"
    SHARE_COURSE = "shared a course"
    UNSHARE_COURSE = "ended the sharing of a course"
    HAND_OVER_COURSE = "handed a course over"
    DELETE = "deleted"
    IMPORT_COURSES = "imported courses"
    UNDO_IMPORT = "undid an import of courses"
    OPEN_LESSON = "opened a lesson"
    CLOSE_LESSON = "closed a lesson"
    REOPEN_LESSON = "reopened a lesson"
    CHOOSE_ROOM = "chose a lesson's room"
    CORRECT_LESSON = "corrected a lesson"
    ASK = "asked the class a question"
    UNASK = "removed a question"
    READ_COMMENTS = "read comments"
    READ_ANSWERS = "read answers"
    REPLY = "replied to a class"
    EDIT_REPLY = "edited a reply to a class"
    TAKE_BACK_REPLY = "took back a reply to a class"
    SEARCH_COMMENTS = "searched comments"
    READ_REPAIRS = "read the repair list"
    EXPORT_OVERVIEW = "exported the overview"
    REPORT_TERM = "made a term report"
    IMPORT_COMMENTS = "imported comments"
    UNDO_COMMENTS = "undid an import of the school's comments"
    EXPORT = "exported a course"
    UPLOAD_LECTURE = "uploaded a lecture"
    HIDE_LECTURE = "made a recording private"
    SHOW_LECTURE = "opened a private recording"
    CORRECT_TRANSCRIPT = "corrected a line of a transcript"
    REPLACE_IN_TRANSCRIPT = "replaced a wording throughout a transcript"
    UNDO_REPLACEMENT = "undid a replacement in a transcript"
    SAVE_VOCABULARY = "saved a vocabulary"
    EDIT_OBSERVATION_FORM = "changed the observation form"
    SHARE_OBSERVATION = "shared an observation"
    CORRECT_OBSERVATION = "corrected an observation"
    TAKE_BACK_OBSERVATION = "took back an observation"
    MARK = "marked a comment as misread"
    UNMARK = "took back a mark"
    READ_FLAGGED = "read flagged comments"
    REVIEW = "reviewed a comment"
    EXPIRE_LESSONS = "erased the comments of lessons"
    EXPIRE_CASES = "erased the text of closed cases"
    EXPIRE_REPORTS = "erased reports and predictions"
    ALLOW_ERASURE = "allowed a large erasure"
    RAISE_CASE = "made a comment a case"
    CLEAR_LESSON = "cleared a suspect lesson"
    APPROVE_IMPORT = "approved imported comments"
    VOID_LESSON = "voided a lesson"
    APPEAL = "appealed against a result"
    UPHOLD_APPEAL = "upheld an appeal"
    REJECT_APPEAL = "did not uphold an appeal"
    WITHDRAW_APPEAL = "withdrew an appeal"
    RAISE_POINT = "raised a point for follow-up"
    GIVE_PLAN = "gave a plan for a follow-up"
    CLOSE_FOLLOW_UP = "closed a follow-up"
    ADD_TO_THREAD = "added to an appeal or a follow-up"
    ENTER_ROSTER = "entered a roster"
    IMPORT_ROSTERS = "imported rosters"
    REMOVE_ROSTER = "removed a roster"
    ASK_SIGN_IN = "asked students to sign in"
    WAIVE_SIGN_IN = "stopped asking students to sign in"
    TRAIN = "trained the model"
    REREAD_TERM = "had a term reread"
    SWITCH_MODEL = "switched a term to another model"
    DISCARD_REREADING = "discarded a term's rereading"
    WRITE_SURVEY = "wrote a questionnaire"
    OPEN_SURVEY = "opened a questionnaire to courses"
    MOVE_SURVEY = "changed a questionnaire's days"
    UNASK_COURSE = "took a course out of a questionnaire"
    PRINT_TICKETS = "printed a questionnaire's tickets"
    CLOSE_SURVEY = "closed a questionnaire for analysis"
    EXPIRE_RESPONSES = "erased the responses to questionnaires"
    UPLOAD_FILE = "uploaded a file for analysis"
    READ_FILE_AGAIN = "had a file read again"
    EXPORT_REPORT = "exported a report"
    CHOOSE_COURSE = "chose the course for a file's rows"
    SHARE = "gave an analysis to teachers"
    WITHDRAW = "withdrew an analysis from teachers"


def record(
    session: Session,
    staff: Staff,
    action: Action,
    subject: str | Message | CourseRow | LessonRow | LectureRow | AnalysisRow = "",
    detail: str | Message = "",
) -> None:
    """Words of ours, unlike names, must come as a `Message`, to be kept in both languages."""
    if isinstance(subject, LectureRow) and subject.is_private:
        return  # whoever reads the log must not learn of it
    if isinstance(subject, LessonRow | LectureRow):
        subject = f"{subject.course.title} / {subject.title}"
    elif isinstance(subject, AnalysisRow):
        # A teacher's file may be named after a student, and administrators read this log.
        subject = subject.course.title if subject.course else subject.file_name
    elif isinstance(subject, CourseRow):
        subject = subject.title
    if detail:
        subject = Message.of("{subject}: {detail}", subject=subject, detail=detail)
    session.add(AuditRow(**columns_of(staff, action, subject)))


def columns_of(staff: Staff, action: Action, subject: str | Message) -> dict[str, object]:
    chinese = subject.translated(in_chinese).strip() if isinstance(subject, Message) else None
    return {
        "actor": staff.username,
        "user_id": staff.user_id,
        "is_by_office": staff.is_office and not staff.is_administrator,
        "action": action.value,
        "subject": str(subject).strip(),
        "subject_in_chinese": chinese,
    }

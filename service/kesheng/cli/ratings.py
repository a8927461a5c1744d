from pathlib import Path
from typing import Any, get_args

import click

from kesheng import ratings
from kesheng.cli import ratings_summary
from kesheng.cli.analyses import output_option, split_list, write_report
from kesheng.cli.options import EXISTING_FILE, sheet_option
from kesheng.cli.output import json_option, notices, print_json
from kesheng.estimators.kmodes import Distance
from kesheng.ratings.options import MAX_CLUSTERS
from kesheng.settings import load_settings
from kesheng.tables import Table, read_table

_LISTS = ("items", "group", "reverse", "answers", "blank")


@click.command()
@click.argument("file", required=False, type=EXISTING_FILE)
@click.option("--example", is_flag=True, help="Try it on the bundled synthetic questionnaire.")
@sheet_option
@click.option("--items", multiple=True, metavar="A,B,...", help="The ratings. Q1..Q9 is a run.")
@click.option("--group", multiple=True, metavar="COLUMN", help="In place of teacher, course, term.")
@click.option("--teacher-column", "teacher", help="If it is not found by its heading.")
@click.option("--course-column", "course", help="Likewise.")
@click.option("--term-column", "term", help="Likewise.")
@click.option("--overall", metavar="COLUMN", help="An overall grade to learn from.")
@click.option("--scale", metavar="1-5", help="The range of the numbers or letters.")
@click.option("--best", metavar="ANSWER", help="Its best end, such as 1, 5, A or 满意.")
@click.option("--answers", multiple=True, metavar="A,B,...", help="A scale of words, best first.")
@click.option("--blank", multiple=True, metavar="A,B,...", help="Answers that mean no answer.")
@click.option("--reverse", multiple=True, metavar="A,B,...", help="Negative items, or none.")
@click.option("-k", "--k", type=click.IntRange(1, MAX_CLUSTERS), help="Clusters. Default: elbow.")
@click.option(
    "--distance",
    type=click.Choice(get_args(Distance)),
    default="cooccurrence",
    show_default=True,
    help="How clustering compares two responses.",
)
@click.option(
    "--abnormal",
    type=click.Choice(["leave-out", "correct"]),
    default="leave-out",
    show_default=True,
    help="What clustering does with abnormal responses.",
)
@click.option("--for-teacher", metavar="NAME", help="Only what this teacher may see.")
@click.option("--for-course", metavar="NAME", help="Only this course, among unnamed peers.")
@output_option
@json_option
def command(
    file: Path | None,
    example: bool,
    sheet: str | None,
    for_teacher: str | None,
    for_course: str | None,
    output: Path | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Analyse a questionnaire: a CSV or Excel file with one response a row."""
    if example == (file is not None):
        raise click.UsageError("Give a questionnaire file, or --example.")
    path = file or ratings.EXAMPLE
    analysis = _analyze(read_table(path, sheet=sheet), given)
    own = None
    if for_teacher is not None or for_course is not None:
        own = ratings.own_results(analysis, teacher=for_teacher, course=for_course)

    if as_json:
        print_json((own or analysis).model_dump(mode="json"))
    elif own:
        ratings_summary.print_own(own)
    else:
        ratings_summary.print_analysis(analysis)

    if output and own:
        write_report(ratings.own_report(own), output, f"{path.stem}-{own.name}")
    elif output:
        write_report(ratings.office_report(analysis), output, f"{path.stem}-report")
    elif not as_json:
        notices.print("\nAdd --output FOLDER for the Excel workbook and the HTML report.")


def _analyze(table: Table, given: dict[str, Any]) -> ratings.Analysis:
    lists = {name: split_list(given[name], table.columns) for name in _LISTS}
    reverse = () if lists["reverse"] == ("none",) else lists["reverse"] or None
    fields = given | lists | {"reverse": reverse, "min_group": load_settings().min_group}
    return ratings.analyze(table, ratings.Options(**fields))

import click
import pytest

from kesheng.cli.main import kesheng


def command_lines(command, words=()):
    yield " ".join(words)
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from command_lines(command.get_command(context, name), (*words, name))


@pytest.mark.parametrize("line", list(command_lines(kesheng)))
def test_help_neither_makes_nor_converts_a_database(run_cli, tmp_path, line):
    result = run_cli(*line.split(), "--help")

    assert result.exit_code == 0
    assert result.stdout.startswith(f"Usage: kesheng {line}")
    assert not (tmp_path / "home").exists()

"""What the `arqam` program does before, or instead of, running a command."""

import pytest
from django.core.management import get_commands, load_command_class

from arqam import command_list
from tests.running import Instance


def test_the_list_has_the_commands_that_django_finds_with_their_help():
    own = {name: app for name, app in get_commands().items() if app.startswith("arqam.")}
    listed = dict(line.split(maxsplit=1) for line in command_list.usage().splitlines() if line.startswith("  "))
    assert listed.keys() == own.keys()
    for name, app in own.items():
        assert load_command_class(app, name).help.startswith(f"{listed[name]}.")
    assert all(map(command_list.is_command, ["check", "shell", "changepassword", "makemessages", "spectacular"]))


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["Import-corpus", "clips"], 1, "Did you mean import_corpus?"),
        (["*"], 1, "There is no command named '*'. `arqam --help`"),
        ([], 0, "usage: arqam COMMAND"),
        (["help", "status"], 0, "--campaign SLUG"),
    ],
)
def test_help_and_a_mistyped_command_make_no_data_folder(tmp_path, arguments, status, said):
    result = Instance(tmp_path).run(*arguments)
    assert result.returncode == status
    assert said in result.stdout + result.stderr
    assert not (tmp_path / "data").exists()


@pytest.mark.full
def test_a_command_starts_without_the_slow_libraries_and_draws_no_bar_in_a_log(tmp_path):
    program = """if True:
        import sys, tqdm
        list(tqdm.tqdm(range(3)))
        print(sorted({"scipy.signal", "scipy.fft", "openpyxl", "boto3", "celery"} & sys.modules.keys()))
    """
    result = Instance(tmp_path).run("shell", "--verbosity", "0", "--command", program)
    assert (result.stdout, result.stderr) == ("[]\n", "")

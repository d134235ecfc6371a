"""Which commands there are. It reads their files and runs none, so it needs neither Django set up nor a data folder."""

import ast
import difflib
from importlib.util import find_spec
from pathlib import Path

# The libraries whose own commands work too.
_LIBRARIES = ("django", "drf_spectacular")
_USAGE = """\
usage: arqam COMMAND [OPTIONS]

Collect spoken words from a crowd, review them, and train a recogniser on them.

commands:
{commands}

`arqam COMMAND --help` gives a command's options, and `arqam --version` the version.
Django's `changepassword`, `check` and `shell` work too."""


def own_commands() -> dict[str, Path]:
    """From the name of each of Arqam's commands to its file."""
    return _commands_under(Path(__file__).parent, "*")


def is_command(name: str) -> bool:
    return name in own_commands() or any(name in _commands_of(library) for library in _LIBRARIES)


def usage() -> str:
    lines = [f"  {name:<17}{_first_sentence_of_help(file)}" for name, file in sorted(own_commands().items())]
    return _USAGE.format(commands="\n".join(lines))


def describe_unknown(name: str) -> str:
    """What to tell somebody who has typed a name that is no command."""
    nearest = difflib.get_close_matches(name.lower(), own_commands(), n=1)
    guess = f" Did you mean {nearest[0]}?" if nearest else ""
    return f"There is no command named {name!r}.{guess} `arqam --help` lists them."


def _commands_of(library: str) -> dict[str, Path]:
    spec = find_spec(library)
    assert spec and spec.origin
    return _commands_under(Path(spec.origin).parent, ".", "core", "contrib/*")


def _commands_under(package: Path, *apps: str) -> dict[str, Path]:
    return {file.stem: file for app in apps for file in package.glob(f"{app}/management/commands/[!_]*.py")}


def _first_sentence_of_help(file: Path) -> str:
    module = ast.parse(file.read_bytes())
    command = next(node for node in module.body if isinstance(node, ast.ClassDef) and node.name == "Command")
    values = {ast.unparse(node.targets[0]): node.value for node in command.body if isinstance(node, ast.Assign)}
    return ast.literal_eval(values["help"]).partition(". ")[0].removesuffix(".")

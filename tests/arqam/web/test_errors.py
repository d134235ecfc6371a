import re
from pathlib import Path

from arqam.errors import ErrorCode
from arqam.web.errors import status_of
from recognizer import errors


def test_the_api_page_gives_each_code_the_status_that_it_gets():
    page = (Path(__file__).parents[3] / "docs/api.md").read_text()
    rows = re.findall(r"^\| (\d{3}(?:, \d{3})*) \|(.*)", page.partition("## Errors")[2], re.MULTILINE)
    documented = {code: statuses for statuses, cell in rows for code in re.findall(r"`(\w+)`", cell)}
    ours = documented.keys() & set(ErrorCode)
    assert len(ours) > 20
    assert [code for code in ours if str(status_of(code).value) not in documented[code]] == []


def test_every_error_of_the_recogniser_has_a_code():
    raised = {one.code for one in vars(errors).values() if isinstance(one, type) and one is not errors.RecognizerError}
    assert raised <= set(ErrorCode)

import unicodedata

import openpyxl
import pytest
from django.core.management import CommandError

from arqam.corpus.models import Speaker
from arqam.corpus.vocabulary import Vocabulary
from tests.arqam.corpus.intake.conftest import IMPORTED, TABLE, stored

AS_SAVED = {
    "semicolons": TABLE.replace(",", ";"),
    "tabs": TABLE.replace(",", "\t"),
    "bars": TABLE.replace(",", " | "),
    "excel hint": "sep=;\n" + TABLE.replace(",", ";"),
    "bom and crlf": "\ufeff" + TABLE.replace("\n", "\r\n"),
    "old mac": TABLE.replace("\n", "\r"),
    "title": "Field trip; spring, week 2\n\n" + TABLE,
    "empty rows": TABLE.replace("\n", "\n,,,\n\n"),
    "headings": TABLE.replace("file_name,label,speaker,split", " File Name , LABEL ,Speaker-ID,Split"),
    "arabic headings": TABLE.replace("file_name,label,speaker,split", "اسم الملف,الكلمة,المتحدث,القسم"),
    "upper case": TABLE.upper(),
    "reversed columns": "\n".join(",".join(line.split(",")[::-1]) for line in TABLE.splitlines()),
    "quoted": "\n".join(", ".join(f'"{cell}"' for cell in line.split(",")) for line in TABLE.splitlines()),
    "direction marks": TABLE.replace(",", "\u200f,\u00a0"),
    "eastern digits": TABLE.replace("s1", "s١"),
    "windows paths": TABLE.replace("\na.", "\n.\\a."),
    "no extensions": TABLE.replace(".wav", ""),
    "repeated header": TABLE + TABLE.splitlines()[0],
}


@pytest.mark.parametrize("text", AS_SAVED.values(), ids=AS_SAVED)
def test_a_table_as_people_save_it_gives_the_same_corpus(run, folder, text):
    (folder / "metadata.csv").write_bytes(text.encode())
    assert (run(folder)["problems"], stored()) == ([], IMPORTED)


def test_a_workbook_with_a_cover_sheet_and_a_title(run, folder):
    (folder / "metadata.csv").unlink()
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet()
    for row in [["Field trip"], [], *(line.split(",") for line in TABLE.splitlines())]:
        sheet.append(row)
    book.save(folder / "قائمة.xlsx")
    assert (run(folder)["problems"], stored()) == ([], IMPORTED)


def test_file_names_match_across_unicode_forms(run, folder):
    (folder / "ج.wav").rename(folder / unicodedata.normalize("NFD", "أ.wav"))
    (folder / "metadata.csv").write_text(TABLE.replace("ج", "أ"))
    assert (run(folder)["problems"], stored()) == ([], IMPORTED)


@pytest.mark.parametrize("cell", ["3", "٣", "۳", "3.0", "03", " Three", "ثلاثة", "ثَلاثه", "تلاتة"])
def test_a_digit_however_written(digits, cell):
    assert Vocabulary.of(digits).prompt(cell) == ["3"]


@pytest.mark.parametrize("encoding", ["cp1256", "utf-16"])
def test_text_that_is_not_utf8_is_told_how_to_save(run, folder, encoding):
    (folder / "metadata.csv").write_bytes(TABLE.encode(encoding))
    with pytest.raises(CommandError, match="CSV UTF-8"):
        run(folder)


def test_two_label_columns_are_ambiguous(run, folder):
    (folder / "metadata.csv").write_text("file,label,Label\na.wav,aa,ee\n")
    with pytest.raises(CommandError, match="two columns"):
        run(folder)


def test_bad_rows_are_named_and_the_rest_go_in(run, folder):
    (folder / "empty.wav").touch()
    bad = [
        "gone.wav,aa,s1,",
        "a.wav,uu,s1,",
        "a.wav,aa,s1,sometimes",
        "a.wav,aa,s1,train,x",
        "a.wav,,s1,",
        "empty.wav,aa,s1,",
        "a.wav,ee,s1,",
    ]
    (folder / "metadata.csv").write_text(TABLE + "\n".join(bad))
    problems = run(folder)["problems"]

    causes = ["no file", "vocabulary", "not train", "more cells", "label is empty", "file is empty", "labelled “aa”"]
    assert stored() == IMPORTED
    for number, (problem, cause) in enumerate(zip(problems, causes, strict=True), start=5):
        assert problem.startswith(f"metadata.csv, row {number}: ") and cause in problem


def test_unknown_speakers_only_train_whatever_the_table_says(run, folder):
    (folder / "metadata.csv").write_text("file,label,speaker,split\na.wav,aa,,test\nb.wav,ee,Unknown,validation\n")
    run(folder)
    assert stored() == [("aa", "", "train"), ("ee", "", "train")]


def test_a_speaker_listed_in_two_splits_ends_in_one_with_a_notice(run, folder):
    (folder / "metadata.csv").write_text(TABLE.replace("ee,s1,train", "ee,s1,test"))
    assert "test / train" in run(folder)["notices"][0]
    assert len({split for _, speaker, split in stored() if speaker == "s1"}) == 1


def test_details_stated_on_any_row_reach_the_speaker(run, folder):
    (folder / "metadata.csv").write_text("file,label,speaker,dialect,sex,age\na.wav,aa,1,,,\nb.wav,ee,1.0,NORTH,F,٣١\n")
    run(folder)
    assert list(Speaker.objects.values_list("dialect", "gender", "age_band")) == [("north", "female", "30-44")]


def test_an_unclosed_quote_spoils_only_its_row_and_a_closed_one_may_span_lines(run, folder):
    header, *rows = TABLE.splitlines()
    (folder / "metadata.csv").write_text(
        "\n".join([header + ",note", 'a.wav,"aa,s1', rows[0] + ',"two\nlines"', *rows[1:]])
    )
    assert ([problem[:19] for problem in run(folder)["problems"]], stored()) == (["metadata.csv, row 2"], IMPORTED)


def test_a_comma_separates_words_even_before_a_zero(digits):
    assert Vocabulary.of(digits).prompt("5,0") == ["5", "0"]

import openpyxl
import pytest

from ascertain.course.graded.roster import read_roster

EXPECTED = [("Zoë Müller", {"7"}), ("Bo Boyd", {"b2"})]


def read(tmp_path, content):
    (tmp_path / "roster.csv").write_bytes(content)
    return [(each.name, each.normal_ids) for each in read_roster(tmp_path / "roster.csv")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "Name,Student ID\nZoë Müller,007\nBo Boyd,B2",
        "Genetics 2, spring\r\n\r\nSTUDENT_ID ; name\r\n;\r\n7.0;Zoë Müller\r\n b2 ; Bo Boyd\r\n",
        "First name\tSurname\tID\tTutor\nZoë\tMüller\t7\tX\nBo\tBoyd\tb2\nBo\tBoyd\tb2\n",
    ],
)
def test_a_roster_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    assert read(tmp_path, text.encode(encoding)) == EXPECTED


def test_a_workbook_with_a_cover_sheet(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Class list"])
    sheet = workbook.create_sheet()
    for row in [
        ["Spring"],
        [],
        [None, "Name", "Student no."],
        [None, "Zoë Müller", 7],
        [None, "Bo Boyd", "B2"],
    ]:
        sheet.append(row)
    workbook.save(tmp_path / "roster.xlsx")
    assert read(tmp_path, (tmp_path / "roster.xlsx").read_bytes()) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"ann\nbo\n", "no column of ids"),
        (b"", "no column of ids"),
        (b"Name,ID\n", "lists no students"),
        (b"Name,ID\nAnn,1\nBo,01\n", "line 3: the id '01' is on line 2 too"),
        (b"Name,ID\nAnn,2.02E+11\n", "rounded by a spreadsheet"),
    ],
)
def test_an_unusable_roster_is_explained(tmp_path, content, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, content)

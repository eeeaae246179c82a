"""CSV as people save it, through the reader of paths."""

from pathlib import Path

import pytest

from ackermann_kinematics.errors import AckermannError
from ackermann_tools.drivers.path_file import read_path
from ackermann_tools.logs.table import read_table

POINTS = [[0, 0.5], [1.5, -2], [1, 3]]


def file(text, encoding="utf-8"):
    Path("in.csv").write_bytes(text.encode(encoding))
    return Path("in.csv")


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n0,0.5\n1.5,-2\n1,3\n",
        "Northing (m),Easting (m)\n0.5,0\n-2,1.5\n3,1\n",
        "0,0.5\n1.5,-2\n1,3",
        "0,0.5,0\n1.5,-2,0\n1,3,1",
        "0,0.5,,\n1.5,-2,,\n1,3,,",
        "# lap of the yard\n0 0.5\n1.5 -2\n1 3\n",
        "# y [m] x [m]\n0.5 0\n-2 1.5\n3 1\n",
        "  0   0.5\n1.5  -2\n  1   3\n",
        "\ufeffX (m);Y (m)\r\n0;0,5\r\n1,5;\N{MINUS SIGN}2\r\n1;3\r\n;\r\n",
        'x,y\n"0","0,5"\n"1,5","-2"\n"1","3"\n',
        "Lap of the yard\t\n\ny\tx\n0.5\t0\n-2\t1.5\n\n3\t1\n",
        "# id\n# s_m; x_m; y_m\n0;0;0.5\n# a note\n1;1.5;-2\n2;1;3\n",
        ",name,x,y\n0,gate,0,0.5\n1,shed,1.5,-2\n2,pond,1,3\n",
        "x,y,\n0,0.5,\n1.5,-2,\n1,3,\n",
        "x,y,id\n[m],m,-\n0,0.5,1\n1.5,-2,2\n1,3,3\n",
        "```csv\nx,y\n0,0.5\n1.5,-2\n1,3\n```\n",
    ],
)
def test_every_spelling_of_a_path_gives_the_same_points(text):
    assert read_path(file(text)).points.tolist() == POINTS


@pytest.mark.parametrize("header", ["x,y,yaw\n", "# x_m,y_m,psi_rad\n"])
def test_headings_are_read(header):
    assert read_path(file(f"{header}0,0,3.1\n1,0,3.2\n2,0,3\n")).headings.tolist() == [3.1, 3.2, 3]


@pytest.mark.parametrize("third", ["0,0,0", "0,1,1", "3.1,3.2,3"])
def test_an_unnamed_column_is_never_a_heading(third):
    rows = "".join(f"{x},5,{value}\n" for x, value in enumerate(third.split(",")))
    assert read_path(file(rows)).headings is None


def test_columns_are_chosen_by_number_or_by_name():
    assert (
        read_path(file("9 0.5 9 0\n9 -2 9 1.5\n9 3 9 1"), {"x": "4", "y": "2"})[0].tolist()
        == POINTS
    )
    given = read_path(
        file("East,North,yaw,v\n0,0.5,0,1\n1.5,-2,0,2\n1,3,0,3"),
        {"x": "East", "y": "north", "yaw": ""},
    )
    assert (given.points.tolist(), given.headings, given.speeds.tolist()) == (
        POINTS,
        None,
        [1, 2, 3],
    )


@pytest.mark.parametrize(
    ("x", "message"),
    [("0", "give 1 to 2, or one of a_mm, y"), ("b", "no column 'b'"), ("1", "a_mm is not in SI")],
)
def test_a_column_that_cannot_be_meant_is_refused(x, message):
    with pytest.raises(AckermannError, match=message):
        read_path(file("a_mm,y\n0,0\n1,1\n"), {"x": x})


def test_yaml_is_refused_as_such():
    Path("way.yaml").write_text("- x: 0\n  y: 0\n")
    with pytest.raises(AckermannError, match="is YAML"):
        read_path(Path("way.yaml"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows of numbers"),
        ("x,y\n", "no rows of numbers"),
        ('{"points": [{"x": 0.0, "y": 0.0}, {"x": 1.5, "y": 0.1}]}', "is JSON"),
        ("[\n  [0, 0],\n  [1.5, 0.1]\n]", "is JSON"),
        ("x,y\n1,\n2,\n", "in two columns or more"),
        ("x,y\n#DIV/0!,0\n1,1\n2,2\n", "in.csv:2: '#DIV/0!'"),
        ("x,y\n0,0\n#N/A,1\n2,2\n", "in.csv:3: '#N/A'"),
        ("n/a,0\n1,1\n2,2\n", "in.csv:1: 'n/a'"),
        (",0\n1,1\n2,2\n", "in.csv:1: column 1 is empty"),
        ("x,y\n0,0\nnan,1\n", "in.csv:3: the point is not finite"),
        ("x,y\n0,0\n1,5,2,5\n", "in.csv:3: has more cells"),
        ("x,y\nmm,mm\n0,0\n1,1\n", r"x_\(mm\) is not in SI"),
        ('x,y\n"1,200.5","2,500.5"\n', "in.csv:2: '1,200.5'.*thousands separator"),
        ("x;y\n1;(2.5)\n", r"in.csv:2: '\(2.5\)' is not a plain number"),
        ('x,y\n950.5,0\n"1,200",0\n', "in.csv:3: '1,200' has a comma, but its column has points"),
        ("x;y\n950,5;0\n1.200;0\n", "in.csv:2: '950,5' has a comma, but its column has points"),
        ("lat,height\n48.1,11.5\n48.2,11.5\n", "needs columns x and y"),
        ("x,x,y\n0,0,0\n1,1,1\n", "two columns 'x'"),
        ("0,5,1\n1,5,2\n2,5,4.5\n", "could be x, or a time"),
        ("1 0 0 0\n1 0 0 2\n", "4 unnamed columns.*--column x=1"),
        ("2025_06_01,0,0\n2025_06_02,1,1\n", "in.csv:1: '2025_06_01' is not a plain number"),
        ("10.0,5,0.2\n9.0,5,0.2,3.5\n", "in.csv:2: has more cells.*the same columns"),
        ("47.2,9.4\n47.2003,9.4001\n47.21,9.41\n", "latitude and longitude"),
        ("x,y\n-122.4,37.7\n-122.41,37.71\n", "latitude and longitude"),
        ("0,0\n1500,200\n3000,900\n", "millimetres"),
        ("0,1\n4.0,2.0\n4.1,2.0\n4.2,2.1\n", "in.csv:1: looks like a header"),
        (",0,1\n0,4.0,2.0\n1,4.1,2.0\n2,4.2,2.1\n", "in.csv:1: looks like a header"),
    ],
)
def test_a_doubtful_path_is_refused_with_the_place(text, message):
    with pytest.raises(AckermannError, match=message):
        read_path(file(text))


def test_another_encoding_is_refused_with_the_remedy():
    with pytest.raises(AckermannError, match="CSV UTF-8"):
        read_path(file("x,y\n0,0\n1,1\n", "utf-16"))


def test_too_many_rows_are_refused():
    with pytest.raises(AckermannError, match="limit of 2 rows"):
        read_table(file("0,0\n1,1\n2,2\n"), max_rows=2)

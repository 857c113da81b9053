import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from finreason.core.errors import InputError
from finreason.core.text import decode, read_delimited, read_text

TEXT = "€m\nCafé,€1\nTotal,£2\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_text_is_the_same_however_it_was_saved(encoding, newline):
    assert decode(TEXT.replace("\n", newline).encode(encoding)) == TEXT


def test_a_named_encoding_is_used():
    assert decode(TEXT.encode("utf-16-be"), "utf-16-be") == TEXT
    assert decode("売上".encode("shift_jis"), "shift_jis") == "売上"
    with pytest.raises(InputError, match="encoding has that name"):
        decode(b"a", "klingon")


def test_unreadable_files_are_named(tmp_path):
    path = tmp_path / "a.csv"
    with pytest.raises(InputError, match=r"a\.csv: No such file"):
        read_text(path)
    path.write_bytes(b"some text\0more text")
    with pytest.raises(InputError, match=r"a\.csv: .*not a text file"):
        read_text(path)
    with pytest.raises(InputError, match="over the limit"):
        read_text(path, max_bytes=5)


@pytest.mark.parametrize(
    ("text", "last_row"),
    [
        ("Acme, Inc.\n;2024;2023\nSales;1,5;2,5", ["Sales", "1,5", "2,5"]),
        ("Sales\t1,234,567\nCosts\t2,345,678", ["Costs", "2,345,678"]),
        ('a,b\nc,"x; y; z"\nd, "1; 2; 3"', ["d", "1; 2; 3"]),
        ("sep=;\na,b,c;d", ["a,b,c", "d"]),
        ("one column", ["one column"]),
    ],
)
def test_the_delimiter_is_found(text, last_row):
    assert read_delimited(text)[-1] == last_row


@given(
    st.lists(st.lists(st.text('ab1,;"\n'), min_size=3, max_size=3), min_size=1),
    st.sampled_from(",;\t|"),
)
def test_quoted_rows_come_back(rows, delimiter):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter, quoting=csv.QUOTE_ALL).writerows(rows)
    assert read_delimited(file.getvalue()) == [[cell.strip() for cell in row] for row in rows]


def test_an_unclosed_quotation_mark_is_not_allowed_to_swallow_rows():
    with pytest.raises(InputError, match="row 2 is never closed"):
        read_delimited('a,b\n"c,1\nd,2\n')


@pytest.mark.parametrize(
    "data", [b"a\x81\x8d b", b"a\0b\0", b"\xef\xbb\xbfcaf\xe9", "ab".encode("utf-16")[:-1]]
)
def test_no_byte_is_replaced_or_guessed_at(data):
    with pytest.raises(InputError, match="damaged"):
        decode(data)

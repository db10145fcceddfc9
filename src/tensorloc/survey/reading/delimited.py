"""CSV and its kin. NumPy finds the cells; only text with quotes in it goes through the `csv` module."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress

import numpy as np

from tensorloc.survey.reading.header import HEAD_ROWS, find_header
from tensorloc.survey.reading.recording import Job, NoTableError, RowError
from tensorloc.survey.reading.table import Cells, Coded, Table

_OWN_SEPARATOR = "\x1f"
_WORDS = 8
"""Cells are compared as up to this many 8-byte words."""
_MASKS = np.array([2 ** (8 * length) - 1 for length in range(9)], np.uint64)


class TextBlock:
    """Lines with no quotes in them. Only cells that hold something are indexed, so empty ones cost little."""

    def __init__(self, text: str, separator: str, columns: int, line: np.ndarray | int) -> None:
        self._bytes = b"\n" + text.encode() + bytes(8 * _WORDS)
        data = np.frombuffer(self._bytes, np.uint8)[: -8 * _WORDS]
        # Element i is the eight bytes after byte i.
        self._words = np.ndarray(len(self._bytes) - 8, "<u8", self._bytes, offset=1, strides=(1,))
        ends_line = data == ord("\n")
        gap = ends_line | (data == ord(separator))
        edges, breaks = np.flatnonzero(gap[1:] != gap[:-1]), np.flatnonzero(ends_line)
        self._start, self._length = edges[::2], edges[1::2] - edges[::2]

        # A cell's column is the count of gaps since its line began: its position less the cells' bytes.
        first = self._start.searchsorted(breaks)
        used = np.zeros(len(self._start) + 1, int)
        self._length.cumsum(out=used[1:])
        gaps, counts = breaks - used[first], np.diff(first)
        self._column = self._start - used[:-1] - np.repeat(gaps[:-1], counts)
        widths = np.diff(gaps)

        # A blank line is no row, except in a table of one column.
        is_row = (widths > 1) | (counts > 0) | (columns == 1)
        self._row = np.repeat(is_row.cumsum(dtype=np.int32) - 1, counts)
        self.lines = len(counts)
        self.line = (line + np.arange(self.lines) if isinstance(line, int) else line)[is_row]
        self.filled, self.widths = counts[is_row] > 0, widths[is_row]
        if widths.max(initial=0) > columns:
            self._drop_surplus(columns)

    def _drop_surplus(self, columns: int) -> None:
        inside = self._column < columns
        surplus = np.flatnonzero(~inside)
        if len(surplus) and (held := self._coded(surplus).mapped(lambda text: bool(text.strip()))).any():
            row = self._row[surplus[held.argmax()]]
            raise RowError(
                self.line[row],
                f"{self.widths[row]} cells under a header of {columns}; a cell with the separator in it needs quotes",
            )
        self._start, self._length = self._start[inside], self._length[inside]
        self._row, self._column = self._row[inside], self._column[inside]

    def column(self, index: int) -> Coded:
        cells = np.flatnonzero(self._column == index)
        texts, held = self._coded(cells)
        if len(cells) == len(self.line):
            return Coded(texts, held)
        code = np.full(len(self.line), len(texts))
        code[self._row[cells]] = held
        return Coded([*texts, ""], code)

    def cells(self, wanted: np.ndarray, is_unheard: Callable[[str | float], bool]) -> Iterable[Cells]:
        keep = wanted.take(self._column)
        # A table that spells "not heard" out is mostly that one text, which is best dropped before sorting.
        texts, code = self._coded(np.flatnonzero(keep[:256]))
        common = texts[np.bincount(code).argmax()] if texts else ""
        if 0 < len(spelt := common.encode()) <= 8 and is_unheard(common):
            differs = (self._words[self._start] & _MASKS[len(spelt)]) != int.from_bytes(spelt, "little")
            keep &= differs | (self._length != len(spelt))
        cells = np.flatnonzero(keep)
        yield Cells(self._row[cells], self._column[cells], *self._coded(cells))

    def _coded(self, cells: np.ndarray) -> Coded:
        start, length = self._start[cells], self._length[cells]
        offsets = range(0, min(length.max(initial=1), 8 * _WORDS), 8)
        words = [self._words[start + at] & _MASKS.take(length - at, mode="clip") for at in offsets]
        key = words[0]
        for word in words[1:]:
            key = (key ^ (key >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15) + word
        distinct, code = np.unique(key, return_inverse=True)
        example = np.empty(len(distinct), int)
        example[code] = np.arange(len(code))
        if len(words) > 1:
            # Such a key is a hash. A cell that may differ from its key's example gets a code of its own.
            twin = example[code]
            apart = np.flatnonzero(np.any([length > 8 * _WORDS, *(w != w[twin] for w in words)], axis=0))
            code[apart] = len(example) + np.arange(len(apart))
            example = np.concatenate([example, apart])
        spans = zip((start[example] + 1).tolist(), length[example].tolist(), strict=True)
        return Coded([self._bytes[at : at + size].decode() for at, size in spans], code)


def block_of_rows(rows: Iterable[Sequence[str]], columns: int, line: np.ndarray | int) -> TextBlock:
    lines = [_OWN_SEPARATOR.join(row).replace("\n", " ") for row in rows]
    return TextBlock("\n".join([*lines, ""]), _OWN_SEPARATOR, columns, line)


def delimited_table(name: str, head: str, rest: Iterator[str], job: Job) -> Table:
    """A table from text that comes in chunks of whole lines, `head` being the first."""
    lines = head.split("\n", HEAD_ROWS)[:HEAD_ROWS]
    with_readings = (index for index, line in enumerate(lines) if re.search(r"-(?<![\w:-]-)\d", line))
    for _ in range(3):
        enough = next(with_readings, len(lines))
    lines = lines[: enough + 1]

    best: tuple[tuple[int, int], str, list[str], int] = ((0, 0), "", [], 0)
    for separator in [mark for mark in ",;\t|" if any(mark in line for line in lines)] or ",":
        rows, ends = [], []
        reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
        with suppress(csv.Error):
            for row in reader:
                rows.append(row)
                ends.append(reader.line_num)
        score, index = find_header(rows, job)
        if score > best[0]:
            best = score, separator, rows[index], ends[index]
    if best[0][0] < 2:
        rows = [line.removeprefix("#").split() for line in lines]
        score, index = find_header(rows, job)
        below = {len(row) for row in rows[index + 1 :] if row}
        if score > best[0] and below == {len(rows[index])} and not set(lines[index]) & set(",;\t|"):
            best = score, " ", rows[index], index + 1
    _, separator, header, above = best
    if not header:
        raise NoTableError("no header: the first row must name the columns, such as x, y and the APs")
    job.leave_out(sum(bool(line.strip(',;\t" ')) for line in lines[: above - 1]), "row", "above the header")
    body = "".join(head.split("\n", above)[above:])
    blocks = text_blocks(body, rest, separator, len(header), above + 1, lines[above - 1])
    return Table(name, header, blocks, separator == ",")


def text_blocks(
    text: str, rest: Iterator[str], separator: str, columns: int, line: int, header: str = ""
) -> Iterator[TextBlock]:
    """The rows of `text`, which starts at `line`, and of the chunks after it. " " separates by any space."""
    all_whole = True
    while text := text or next(rest, ""):
        unended = not text.endswith("\n")
        text += "\n" * unended
        if columns > 1:
            text = _without_remarks(text, separator, header)
        if '"' in text:
            block, count = _quoted_block(text, rest, separator, columns, line)
        else:
            if separator == " ":
                block = block_of_rows(map(str.split, text[:-1].split("\n")), columns, line)
            else:
                block = TextBlock(text, separator, columns, line)
            count = block.lines
        all_whole = all_whole and bool((block.widths[: len(block.line) - unended] >= columns).all())
        if unended and all_whole and len(block.line) > 1 and 1 < block.widths[-1] < columns:
            raise RowError(block.line[-1], "the file ends in the middle of this row; was it cut short?")
        yield block
        text, line = "", line + count


def _without_remarks(text: str, separator: str, header: str) -> str:
    """Blank the comments, the lines of spaces, and the headers of files that were joined end to end."""
    if "#" in text:
        text = re.sub(rf"(?m)^#(?: .*|[^{separator}\n]*)$", "", text)
    if " " in text:
        text = re.sub(r"\n +(?=\n)", "\n", "\n" + text)[1:]
    # Searching for one rare character first is many times faster than searching for the header.
    letter = next(filter(str.isalpha, header), None)
    if letter and letter in text:
        text = ("\n" + text.replace("\ufeff", "")).replace(f"\n{header}\n", "\n\n")[1:]
    return text


def _quoted_block(
    text: str, rest: Iterator[str], separator: str, columns: int, line: int
) -> tuple[TextBlock, int]:
    """The block, and how many lines it took: more than `text` has, if a quoted cell runs on."""
    lines = text[:-1].split("\n")

    def fed() -> Iterator[str]:
        at = 0
        while at < len(lines) or (more := next(rest, "")):
            if at == len(lines):
                lines.extend(more.removesuffix("\n").split("\n"))
            yield lines[at] + "\n"
            at += 1

    reader = csv.reader(fed(), delimiter=separator, skipinitialspace=True, strict=True)
    rows, starts = [], []
    try:
        while reader.line_num < len(lines):
            starts.append(line + reader.line_num)
            rows.append(next(reader))
    except csv.Error:
        raise RowError(starts[-1], "a quotation mark is not closed, or has text after it") from None
    return block_of_rows(rows, columns, np.array(starts)), len(lines)

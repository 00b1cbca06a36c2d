"""Tables that were joined from several logs, each under a header of its own."""

from itertools import pairwise

from modvr.io.header import Header, joined_line, plain_name, split_line

NUMBER_STARTS = frozenset("0123456789-+.")


class LaterHeaders:
    """It follows the lines under a header, some at a time."""

    def __init__(self, header: Header) -> None:
        self._header = header
        self._names = _numbered(header.titles)
        self._latest = self._names

    @property
    def in_first_order(self) -> bool:
        """Whether the lines that come next have the first header's columns."""
        return self._latest == self._names

    def put_in_first_order(self, lines: list[str]) -> None:
        """Put the cells of those under a later header in the order of the first one's columns.

        A column that the later header lacks is left empty, and one that it adds is left out.
        """
        separator = self._header.separator
        starts = _later_headers(self._header, lines)
        for stretch, (start, end) in enumerate(pairwise([0, *starts, len(lines)])):
            if stretch:
                self._latest = _numbered(tuple(_titles(lines[start], separator)))
            own = self._latest
            if own == self._names:
                continue
            places = [own.index(name) if name in own else None for name in self._names]
            for index in range(start, end):
                row = split_line(lines[index], separator)
                if len(row) >= len(own) and not "".join(row[len(own) :]).strip():
                    cells = ["" if place is None else row[place] for place in places]
                    lines[index] = joined_line(cells, separator)


def _later_headers(header: Header, lines: list[str]) -> list[int]:
    """The indices of the lines that have most of the header's names."""
    names = {plain_name(title) for title in header.titles if title}
    if len(names) < 2 or any(name[:1] in NUMBER_STARTS for name in names):
        return []
    longest, next_longest = (title.casefold() for title in sorted(header.titles, key=len)[:-3:-1])
    found = []
    for index in [index for index, line in enumerate(lines) if line[:1] not in NUMBER_STARTS]:
        line = lines[index].casefold()
        if longest in line or next_longest in line:
            titles = [title for title in _titles(line, header.separator) if title[:1] not in NUMBER_STARTS]
            if 2 * len(titles) > len(names) and 2 * len(names & set(map(plain_name, titles))) > len(names):
                found.append(index)
    return found


def _titles(line: str, separator: str) -> list[str]:
    titles = [cell.strip() for cell in split_line(line.lstrip("\ufeff# "), separator)]
    while titles and not titles[-1]:
        titles.pop()
    return titles


def _numbered(titles: tuple[str, ...]) -> list[tuple[str, int]]:
    """Each name, with how many columns before it have that name too."""
    names = [plain_name(title) for title in titles]
    return [(name, names[:column].count(name)) for column, name in enumerate(names)]

"""Tables that were joined from several logs, each under a header of its own."""

from modvr.io.header import Header, plain_name, split_line

NUMBER_STARTS = frozenset("0123456789-+.")


def in_first_order(header: Header, lines: list[str]) -> list[str]:
    """The file's lines, with those under a later header put in the order of the first one's columns.

    A column that the later header lacks is left empty, and one that it adds is left out.
    """
    starts = _later_headers(header, lines)
    names = _numbered(header.titles)
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        own = _numbered(tuple(_titles(lines[start], header.separator)))
        if own == names:
            continue
        places = [own.index(name) if name in own else None for name in names]
        for index in range(start, end):
            row = split_line(lines[index], header.separator)
            if len(row) >= len(own) and not "".join(row[len(own) :]).strip():
                cells = ("" if place is None else row[place] for place in places)
                lines[index] = header.separator.join(_quoted(cell, header.separator) for cell in cells)
    return lines


def _later_headers(header: Header, lines: list[str]) -> list[int]:
    """The indices of the lines that have most of the header's names."""
    names = {plain_name(title) for title in header.titles if title}
    if len(names) < 2 or any(name[:1] in NUMBER_STARTS for name in names):
        return []
    longest, next_longest = (title.casefold() for title in sorted(header.titles, key=len)[:-3:-1])
    found = []
    for index in [index for index, line in enumerate(lines) if line[:1] not in NUMBER_STARTS]:
        line = lines[index].casefold()
        if index >= header.line and (longest in line or next_longest in line):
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


def _quoted(cell: str, separator: str) -> str:
    needs_quotes = separator in cell or '"' in cell or (separator == " " and not cell)
    return '"' + cell.replace('"', '""') + '"' if needs_quotes else cell

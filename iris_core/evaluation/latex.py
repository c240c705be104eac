"""Tables and figure captions as LaTeX, which needs the packages booktabs and graphicx."""

import textwrap

from iris_core.evaluation.report import Chart, Table, cell_text

_ESCAPES = str.maketrans(
    {letter: "\\" + letter for letter in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "\n": " "}
    | {"′": "$'$", "√": r"$\surd$", "Θ": r"$\Theta$", "–": "--"}
)
_HEADING_WIDTH = 10  # letters
_COLUMNS_THAT_FIT = 5  # in one column of a page; a wider table spans the page, and shrinks to it if it must


def _escaped(cell: object) -> str:
    return cell_text(cell).translate(_ESCAPES)


def _heading(title: str, is_text: bool) -> str:
    """On several lines, or the numbers under it would have to shrink with the table."""
    lines = [
        _escaped(line) for line in textwrap.wrap(title, _HEADING_WIDTH, break_long_words=False, break_on_hyphens=False)
    ]
    stack = r"\strut\\".join(lines)
    return rf"\shortstack[{'l' if is_text else 'r'}]{{{stack}}}" if len(lines) > 1 else stack


def table_source(table: Table) -> bytes:
    is_text = [any(isinstance(row[at], str) and row[at] for row in table.rows) for at in range(len(table.header))]
    header = " & ".join(map(_heading, table.header, is_text)) + r" \\"
    rows = [" & ".join(map(_escaped, row)) + r" \\" for row in table.rows]
    kind = "table" if len(table.header) <= _COLUMNS_THAT_FIT else "table*"
    lines = [
        rf"\begin{{{kind}}}",
        r"\centering",
        rf"\caption{{{_escaped(table.title)}.}}\label{{tab:{table.name}}}\smallskip",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{''.join('l' if own else 'r' for own in is_text)}}}",
        *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
        r"\end{tabular}}",
        rf"\end{{{kind}}}",
    ]
    return "".join(f"{line}\n" for line in lines).encode()


def figure_source(chart: Chart) -> bytes:
    lines = [
        r"\begin{figure}",
        r"\centering",
        rf"\includegraphics[width=\columnwidth]{{figures/{chart.name}.pdf}}",
        rf"\caption{{{_escaped(chart.title)}. {_escaped(chart.caption)}}}\label{{fig:{chart.name}}}",
        r"\end{figure}",
    ]
    return "".join(f"{line}\n" for line in lines).encode()

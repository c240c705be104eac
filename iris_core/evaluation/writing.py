"""Writes a report as HTML and JSON, its figures as SVG and PDF, and its tables as CSV and LaTeX."""

import base64
import json
from importlib.resources import files
from os import PathLike
from pathlib import Path

from iris_core.dataset.pictures import encode_image
from iris_core.evaluation.figures import drawn
from iris_core.evaluation.latex import figure_source, table_source
from iris_core.evaluation.report import Chart, Overlay, Report, Table, cell_text
from iris_core.formats.tables import table_bytes
from iris_core.project.collection import Collection
from iris_core.workflows.exporting.destination import replacing, write_file


def write_report(report: Report, collection: Collection, out: str | PathLike[str]) -> Path:
    """Returns the page's path."""
    out = Path(out).absolute()
    contents: dict[str, bytes] = {}
    for item in (item for items in report.sections.values() for item in items):
        if isinstance(item, Chart):
            contents |= {f"figures/{item.name}.{extension}": data for extension, data in drawn(item).items()}
            contents[f"figures/{item.name}.tex"] = figure_source(item)
        elif isinstance(item, Table):
            contents[f"tables/{item.name}.csv"] = table_bytes(item.header, item.rows)
            if not item.image_columns:  # lists of images are not for a paper
                contents[f"tables/{item.name}.tex"] = table_source(item)
    contents["report.html"] = _page(report, contents)
    # NaN is not JSON, so it becomes null.
    contents["report.json"] = json.dumps(
        json.loads(json.dumps(report.figures), parse_constant=lambda _: None), indent=2
    ).encode()
    with replacing(out, contents, collection, "report") as receipts:
        for name, data in contents.items():
            receipts |= write_file(out, name, data)
    return out / "report.html"


def _page(report: Report, contents: dict[str, bytes]) -> bytes:
    import jinja2

    def address(item: Chart | Overlay) -> str:
        if isinstance(item, Chart):
            return "data:image/svg+xml;base64," + base64.b64encode(contents[f"figures/{item.name}.svg"]).decode()
        return "data:image/png;base64," + base64.b64encode(encode_image(item.pixels[..., ::-1])).decode()

    source = (files("iris_core.evaluation") / "report.html.jinja").read_text("utf-8")
    page: str = jinja2.Template(source, autoescape=True).render(report=report, address=address, cell_text=cell_text)
    return page.encode()

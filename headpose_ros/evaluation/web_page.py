"""The parts of an HTML page that needs no other file. All text that they take is escaped."""

import base64
import io
from collections.abc import Sequence
from html import escape

import cv2
import numpy as np
from matplotlib.figure import Figure

STYLE = """<style>
body { font: 15px/1.4 system-ui, sans-serif; max-width: 62em; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse } td, th { padding: .2em .7em; text-align: right }
tr:nth-child(odd) { border-bottom: 1px solid #ccc }
td:first-child, th:first-child { text-align: left }
img { max-width: 100% } figure { display: inline-block; margin: .3em }
</style>"""


def page_start(title: str) -> str:
    return f'<!doctype html>\n<html lang="en"><meta charset="utf-8"><title>{escape(title)}</title>'


def table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header."""
    header, *others = rows
    return f"<table>{_row('th', header)}{''.join(_row('td', row) for row in others)}</table>"


def plot_image(figure: Figure, description: str) -> str:
    stream = io.BytesIO()
    figure.savefig(stream, format="png", dpi=96)
    return _image(stream.getvalue(), "png", description)


def captioned(picture: np.ndarray, caption: str) -> str:
    """Of a BGR picture."""
    image = _image(cv2.imencode(".jpg", picture)[1].tobytes(), "jpeg", caption)
    return f"<figure>{image}<figcaption>{escape(caption)}</figcaption></figure>"


def _image(data: bytes, kind: str, description: str) -> str:
    text = base64.b64encode(data).decode()
    return f'<img alt="{escape(description)}" src="data:image/{kind};base64,{text}">'


def _row(tag: str, cells: Sequence[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>\n"

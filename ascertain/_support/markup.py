"""An author's Markdown as HTML, with its mathematics as MathML, which needs no script."""

from __future__ import annotations

from functools import cache, lru_cache
from html import unescape
from typing import Any
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin


@lru_cache(maxsize=2_000)
def as_html(text: str) -> Markup:
    return Markup(_parser("commonmark", "table").render(text))


@lru_cache(maxsize=2_000)
def as_line(text: str) -> Markup:
    """Set only the mathematics and the code, so that the stars of 2*p*q are left alone."""
    return Markup(_parser("zero", "backticks").renderInline(" ".join(text.split())))


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Allow a question's own pictures in SVG too. In an img element they run no scripts."""
        return url.startswith("data:image/") or super().validateLink(url)


@cache
def _parser(preset: str, extra: str) -> MarkdownIt:
    parser = _Parser(preset, {"html": False}).enable(extra)
    parser.use(dollarmath_plugin, renderer=_mathematics, allow_space=False, allow_digits=False)
    return parser.use(amsmath_plugin, renderer=lambda x: _mathematics(x, {"display_mode": True}))


def _mathematics(tex: str, options: dict[str, Any]) -> str:
    try:
        element = convert_to_element(tex, display="block" if options["display_mode"] else "inline")
    except Exception:
        raise ValueError(f"This is not LaTeX that can be set without a notebook: {tex}") from None
    # The converter leaves entities in its text, and its own output lets tags through as well.
    for each in element.iter():
        each.text = each.text and unescape(each.text)
    element.set("alttext", " ".join(tex.split()))
    return tostring(element, encoding="unicode")

"""Markdown with tables and formulas, as HTML in which the author's own HTML stays text."""

from collections.abc import Iterable
from html import escape, unescape
from itertools import pairwise
from typing import Any
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

# Not href, style or class, which TeX commands can set.
_MATH_ATTRIBUTES = set(
    "display displaystyle scriptlevel mathvariant stretchy fence form accent linethickness width "
    "minsize maxsize columnalign columnspacing rowspacing movablelimits lspace rspace".split()
)


def _is_applied(name: Element, after: Element) -> bool:
    """Whether ``name`` is a function, such as log, whose argument follows with no bracket."""
    is_function = name.tag == "mi" and len(unescape(name.text or "")) > 1
    return is_function and next(one for one in after.iter() if len(one) == 0).tag != "mo"


def _written(node: Element) -> str:
    """Write MathML. The converter's own writer would turn text such as <b> into markup."""
    kept = {name: value for name, value in node.items() if name in _MATH_ATTRIBUTES}
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in kept.items())
    children = list(map(_written, node))
    for index, pair in enumerate(pairwise(node) if node.tag == "mrow" else ()):
        if _is_applied(*pair):  # TeX sets a thin space there, and the converter none
            children[index] += "<mtext>\N{THIN SPACE}</mtext>"
    content = escape(unescape(node.text or "")) + "".join(children)
    return f"<{node.tag}{attributes}>{content}</{node.tag}>"


def formula(tex: str, is_block: bool = False) -> str:
    """Convert TeX to MathML, which browsers draw with no script. Raises ValueError if it is bad."""
    try:
        return _written(convert_to_element(tex, display="block" if is_block else "inline"))
    except Exception as error:  # the converter's errors share no base
        raise ValueError(tex) from error


def _render_formula(tex: str, settings: dict[str, Any]) -> str:
    try:
        return formula(tex, settings["display_mode"])
    except ValueError:  # the reader names its line
        return escape(tex)


_PARSER = (
    MarkdownIt("commonmark", {"html": False})
    .enable(["table", "strikethrough"])
    .use(front_matter_plugin)
    # "$5 or $6" is no formula.
    .use(
        dollarmath_plugin,
        allow_labels=False,
        allow_space=False,
        allow_digits=False,
        double_inline=True,
        renderer=_render_formula,
    )
)


def parse(text: str) -> list[SyntaxTreeNode]:
    """Parse a document into its blocks."""
    return SyntaxTreeNode(_PARSER.parse(text)).children


def html(nodes: Iterable[SyntaxTreeNode]) -> str:
    """Render blocks, or the parts of one line."""
    tokens: list[Token] = [token for node in nodes for token in node.to_tokens()]
    return _PARSER.renderer.render(tokens, _PARSER.options, {}).strip()


def plain(node: SyntaxTreeNode) -> str:
    """Give a node's words without their markup."""
    leaves = (one for one in node.walk() if not one.children and one.token)
    return " ".join(
        "".join(leaf.content or " " * ("break" in leaf.type) for leaf in leaves).split()
    )

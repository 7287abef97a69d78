"""Small pieces of HTML. Whatever is passed as text stays text."""

import re
from collections.abc import Iterable, Sequence
from html import escape

from gcnviz.views.palette import TERMS


class Html(str):
    """Markup that is already safe."""


def safe(value: object) -> Html:
    return value if isinstance(value, Html) else Html(escape(str(value)))


def joined(*parts: object) -> Html:
    return Html("".join(map(safe, parts)))


def tag(name: str, *content: object, kind: str = "") -> Html:
    return Html(f"<{name}{f' class={kind}' if kind else ''}>{joined(*content)}</{name}>")


def muted(*content: object) -> Html:
    return tag("span", *content, kind="muted")


def coloured(colour: str, *content: object) -> Html:
    return Html(f'<span style="color:{colour};font-weight:600">{joined(*content)}</span>')


def heading(title: str, *sentence: object) -> Html:
    return joined(tag("h3", title), muted(*sentence))


def table(head: Sequence[object], rows: Iterable[Sequence[object]]) -> Html:
    lines = [tag("tr", *(tag("th", cell) for cell in head))] if head else []
    return tag("table", *lines, *(tag("tr", *(tag("td", cell) for cell in row)) for row in rows))


def equation(text: str) -> Html:
    """An operator's ``equation``, with each term in its colour."""
    text = re.sub(r"_\{(.*?)\}", r"<sub>\1</sub>", escape(text))
    text = re.sub(r"\^\{(.*?)\}", r"<sup>\1</sup>", text)
    text = re.sub(
        rf"\[({'|'.join(TERMS)})\|(.*?)\]",
        lambda part: coloured(TERMS[part[1]], Html(part[2])),
        text,
    )
    return tag("span", Html(text), kind="equation")

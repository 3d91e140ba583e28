"""SVG elements. They carry their own colours, so a drawing needs no style sheet."""

from collections.abc import Iterable
from html import escape

Point = tuple[float, float]
Box = tuple[float, float, float, float]  # left, top, width, height

DARK, LIGHT, GOLD = "#2b2d36", "#faf5e9", "#f2b632"
WOOD, PAPER = "#4d3524", "#efdfc0"


def element(tag: str, content: str = "", **attributes: str | float) -> str:
    """`content` is markup. Underscores in an attribute's name become hyphens."""
    written = "".join(
        f' {name.rstrip("_").replace("_", "-")}="{escape(_written(value))}"'
        for name, value in attributes.items()
    )
    return f"<{tag}{written}>{content}</{tag}>" if content else f"<{tag}{written}/>"


def _written(value: str | float) -> str:
    return value if isinstance(value, str) else f"{value:g}"


def picture(width: float, height: float, title: str, parts: Iterable[str]) -> str:
    return element(
        "svg",
        "".join(parts),
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {width:g} {height:g}",
        width=width,
        height=height,
        role="group",
        aria_label=title,
        font_family="system-ui, sans-serif",
    )


def rectangle(box: Box, fill: str, **more: str | float) -> str:
    x, y, width, height = box
    return element("rect", "", x=x, y=y, width=width, height=height, fill=fill, **more)


def circle(centre: Point, radius: float, fill: str, **more: str | float) -> str:
    return element("circle", "", cx=centre[0], cy=centre[1], r=radius, fill=fill, **more)


def stroke(path: str, colour: str, width: float, **more: str | float) -> str:
    return element(
        "path", "", d=path, fill="none", stroke=colour, stroke_width=width,
        stroke_linecap="round", **more,
    )  # fmt: skip


def label(at: Point, words: object, fill: str, size: float, **more: str | float) -> str:
    """Text, centred on a point."""
    return element(
        "text", escape(str(words)), x=at[0], y=at[1] + 0.35 * size, fill=fill, font_size=size,
        text_anchor="middle", **more,
    )  # fmt: skip


def disc(centre: Point, radius: float, fill: str, side: int) -> str:
    """A playing piece."""
    face = circle(centre, radius, fill, stroke="#000", stroke_opacity=0.45)
    groove = circle(centre, 0.68 * radius, "none", stroke="#888", stroke_opacity=0.45)
    return element("g", face + groove, class_="piece", data_side=side)


def spot(name: int, area: Box, centre: Point, radius: float) -> str:
    """An invisible place to click, with a ring and a note that a page may show."""
    parts = (
        rectangle(area, "none", class_="area", pointer_events="all"),
        circle(centre, radius, "none", class_="ring"),
        label(centre, "", DARK, 13, class_="note"),
    )
    return element("g", "".join(parts), data_spot=name)

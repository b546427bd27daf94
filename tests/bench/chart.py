"""The README's chart: a bar for each headline speed-up."""

from xml.sax.saxutils import escape

from rows import Row, number, seconds

WIDTH = 800
TOP = 58
ROW_HEIGHT = 44
LABELS_END = 260
BARS_START = 272
LONGEST_BAR = 320
BAR_HEIGHT = 22
STYLE = ("text { font: 14px sans-serif; fill: #1f2328 } .small { font-size: 12px; fill: #59636e } "
         ".bold { font-weight: bold }")


def text(x: float, y: float, content: str, style: str = "", anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y}" class="{style}" text-anchor="{anchor}">{escape(content)}</text>'


def bar(row: Row, top: int, pixels_per_unit: float) -> list[str]:
    end = BARS_START + row.ratio * pixels_per_unit
    peer = row.peer.split(",")[0].replace("`", "")
    return [
        text(LABELS_END, top + 10, row.chart_label, anchor="end"),
        text(LABELS_END, top + 26, f"against {peer.split()[0]}", "small", "end"),
        f'<rect x="{BARS_START}" y="{top}" width="{end - BARS_START:.0f}" height="{BAR_HEIGHT}" fill="#0969da"/>',
        text(end + 8, top + 16, f"{number(row.ratio)}x", "bold"),
        text(end + 60, top + 16, f"{seconds(row.ours)} against {seconds(row.theirs)}", "small"),
    ]


def chart(rows: list[Row]) -> str:
    pixels_per_unit = LONGEST_BAR / max(row.ratio for row in rows)
    height = TOP + ROW_HEIGHT * len(rows) + 16
    parity = BARS_START + pixels_per_unit
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}">',
        f"<style>{STYLE}</style>",
        f'<rect width="{WIDTH}" height="{height}" rx="6" fill="white"/>',
        text(WIDTH / 2, 30, "How many times as fast symq is", "bold", "middle"),
        *(part for position, row in enumerate(rows) for part in bar(row, TOP + ROW_HEIGHT * position, pixels_per_unit)),
        f'<path d="M{parity:.0f} {TOP - 8}V{height - 28}" stroke="#1f2328" stroke-dasharray="3"/>',
        text(parity, height - 12, "the peer's speed", "small", "middle"),
        "</svg>\n",
    ])

"""One measured comparison, and the Markdown table of them."""

from dataclasses import dataclass
from typing import Sequence

SCALES = {
    "seconds": [(1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")],
    "bytes": [(1e9, "GB"), (1e6, "MB"), (1e3, "kB")],
}
FIGURE_HEADINGS = ["Work", "symq", "Against", "Its figure", "Ratio"]
HEADINGS = [*FIGURE_HEADINGS, "Target", "Aim", "Result", "Floor"]


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def quantity(value: float, unit: str, spread: Sequence[float] = ()) -> str:
    scales = SCALES.get(unit, [(1, unit)])
    scale, name = next((entry for entry in scales if value >= entry[0]), scales[-1])
    bounds = f" ({'–'.join(number(bound / scale) for bound in spread)})" if len(set(spread)) > 1 else ""
    return f"{number(value / scale)} {name}{bounds}"


def seconds(value: float) -> str:
    return quantity(value, "seconds")


@dataclass
class Row:
    work: str
    ours: float
    peer: str
    theirs: float
    unit: str = "seconds"
    is_speedup: bool = False  # the ratio is theirs/ours and should be high; else it is ours/theirs, and low
    target: float | None = None
    aim: float | None = None
    floor: str = ""
    chart_label: str = ""
    our_spread: Sequence[float] = ()
    their_spread: Sequence[float] = ()

    def __post_init__(self) -> None:
        self.our_spread = getattr(self.ours, "spread", self.our_spread)
        self.their_spread = getattr(self.theirs, "spread", self.their_spread)

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours if self.is_speedup else self.ours / self.theirs

    def reaches(self, bound: float) -> bool:
        return self.ratio >= bound if self.is_speedup else self.ratio <= bound

    def result(self) -> str:
        if self.target and not self.reaches(self.target):
            return "**missed**"
        if self.aim and self.reaches(self.aim):
            return "aim met"
        return "met" if self.target else "aim missed" if self.aim else ""

    def cells(self) -> list[str]:
        ratio = f"{number(self.ratio)}x" + (" as fast" if self.is_speedup else "")
        bounds = [f"{'≥' if self.is_speedup else '≤'} {bound:g}x" if bound else "" for bound in (self.target, self.aim)]
        return [self.work, quantity(self.ours, self.unit, self.our_spread), self.peer,
                quantity(self.theirs, self.unit, self.their_spread), ratio, *bounds, self.result(), self.floor]


def table(rows: list[Row], headings: Sequence[str] = HEADINGS) -> str:
    """Without the columns that are empty throughout."""
    columns = [column for column in zip(headings, *(row.cells() for row in rows)) if any(column[1:])]
    heading, *body = zip(*columns)
    return "".join(f"| {' | '.join(cells)} |\n" for cells in [heading, ["---"] * len(heading), *body])

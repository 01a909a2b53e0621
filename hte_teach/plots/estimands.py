"""The map of the course: which analysis estimates what, and for whom."""

from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Rectangle

from hte_teach.plots.style import BENEFIT, NEUTRAL, axes

HEADINGS = ("Study", "Analysis", "Estimand", "Whom it serves")
STUDY = "A randomised\ntrial\n\n(or pooled trials,\nor observational\ndata)"
ROUTES = (
    ("Main analysis", "ATE\naverage effect in\na population", "Policy makers"),
    ("Subgroup\nanalysis", "CATE\naverage effect in\na subgroup", "Policy makers\nand clinicians"),
    ("Risk or effect\nmodelling", "ITE\na CATE given\nmany covariates", "Clinicians\nand patients"),
)
WIDTH, GAP = 0.82, 0.2  # of a box and between rows, on a grid of unit cells


def estimand_map(ax: Axes | None = None) -> Axes:
    """A diagram of the three routes from a study, through an analysis, to an estimand and its users.

    It is laid out for Axes of about 7 by 3 inches.

    Examples
    --------
    >>> ax = ht.plots.estimand_map()
    """
    if ax is None:
        ax = axes(None, height=3.2)
        ax.set_position((0, 0, 1, 1))
    for column, heading in enumerate(HEADINGS):
        ax.text(column, -0.6, heading, ha="center", va="center", weight="bold")
    _box(ax, 0, 1, STUDY, NEUTRAL, rows=len(ROUTES))
    arrow = {"arrowstyle": "-|>", "color": NEUTRAL, "shrinkA": 0, "shrinkB": 0}
    for row, route in enumerate(ROUTES):
        for column, text in enumerate(route, start=1):
            _box(ax, column, row, text, BENEFIT if HEADINGS[column] == "Estimand" else NEUTRAL)
            start, end = (column - 1 + WIDTH / 2, row), (column - WIDTH / 2, row)
            ax.annotate("", end, start, arrowprops=arrow)
    ax.set(xlim=(-0.45, len(HEADINGS) - 0.55), ylim=(len(ROUTES) - 0.55, -0.8))
    ax.set_axis_off()
    return ax


def _box(ax: Axes, column: int, row: int, text: str, colour: str, rows: int = 1) -> None:
    height = rows - GAP
    corner = (column - WIDTH / 2, row - height / 2)
    ax.add_patch(Rectangle(corner, WIDTH, height, facecolor=to_rgba(colour, 0.1), edgecolor=colour))
    ax.text(column, row, text, ha="center", va="center", fontsize=10)

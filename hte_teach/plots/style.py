"""The course's look: one colour-blind-safe palette (Okabe and Ito's), the same in every figure."""

from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes

CONTROL = "#E69F00"
TREATED = "#0072B2"
BENEFIT = "#009E73"
HARM = "#D55E00"
NEUTRAL = "#555555"

STYLE: dict[Any, Any] = {
    # The default cycle leaves out the two arms' colours, so that they never mean anything else.
    "axes.prop_cycle": mpl.rcsetup.cycler(color=[BENEFIT, "#CC79A7", NEUTRAL, "#56B4E9", HARM]),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "figure.figsize": (7, 3.6),
    "figure.dpi": 100,
    "font.size": 10,
    "legend.frameon": False,
    "text.parse_math": False,  # a dollar sign is a dollar sign
}


def use_style() -> None:
    """Give the figures that you draw yourself the course's look.

    Examples
    --------
    >>> ht.plots.use_style()
    """
    import matplotlib.pyplot as plt

    plt.close(plt.figure())  # starts Jupyter's backend, which would otherwise reset the style later
    mpl.rcParams.update(STYLE)


def axes(ax: Axes | None, height: float = 3.6) -> Axes:
    """The Axes that were passed, or new ones in the course's style."""
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt

    with mpl.rc_context(STYLE):
        return plt.subplots(figsize=(7, height))[1]


def label(ax: Axes, x: str, y: str) -> Axes:
    """Name the axes. A user's dollar signs stay dollar signs."""
    ax.set_xlabel(x, parse_math=False)
    ax.set_ylabel(y, parse_math=False)
    return ax


def zero_line(ax: Axes, at: float = 0.0, vertical: bool = False) -> None:
    """Mark no effect."""
    (ax.axvline if vertical else ax.axhline)(at, color=NEUTRAL, linewidth=0.8)


def band(ax: Axes, x: Any, lower: Any, upper: Any, colour: str = BENEFIT) -> None:
    """Shade a 95% interval along a curve."""
    ax.fill_between(x, lower, upper, color=colour, alpha=0.2, linewidth=0)

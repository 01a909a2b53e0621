"""The shell that every widget shares: controls, a figure, and a redraw when a control moves."""

from collections.abc import Callable, Iterable
from io import BytesIO
from typing import Any, Self
from uuid import uuid4

import ipywidgets
import matplotlib as mpl
import numpy as np
from IPython.display import display
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from hte_teach.data.units import POINTS, Unit
from hte_teach.plots.style import STYLE

LOOK = {"style": {"description_width": "190px"}, "layout": {"width": "430px"}}
NO_MATHS = str.maketrans("$\\", "\uff04\uff3c")  # Jupyter typesets labels: give it look-alikes
IF_STUCK = (
    "If the controls are missing or do not move the figure, Python has restarted: "
    "choose Run > Run All Cells."
)


def slider(
    label: str, value: float, low: float, high: float, step: float
) -> ipywidgets.FloatSlider:
    """A slider. Its box shows a bare number, since only that can be typed: name the unit in `label`."""
    decimals = min(len(np.format_float_positional(float(f"{step:.2g}")).partition(".")[2]), 12)
    shown = {"description": label.translate(NO_MATHS), "readout_format": f".{decimals}f"}
    return ipywidgets.FloatSlider(value, min=low, max=high, step=step, **shown, **LOOK)


def threshold_slider(unit: Unit, benefits: Any) -> ipywidgets.FloatSlider:
    """About 25 round thresholds, from 0 to the size of these benefits, in the unit that is shown."""
    top = unit.factor * np.nanquantile(np.abs(benefits), 0.99) or 1
    top = 25 if unit == POINTS and top > 10 else top
    ticks = MaxNLocator(25, steps=[1, 2, 5]).tick_values(0, top)
    return slider(f"Threshold ({unit.short})", round(ticks[5], 12), 0, ticks[-1], ticks[1])


def choice(label: str, options: Iterable[Any], value: Any = None) -> ipywidgets.Dropdown:
    """A menu of values, or of (text, value) pairs. It starts on `value`, or on the first."""
    start = {"description": label.translate(NO_MATHS)} | ({} if value is None else {"value": value})
    return ipywidgets.Dropdown(options=list(options), **start, **LOOK)


class Explorer(ipywidgets.Box):
    """Calls `draw(*axes, **values)` on empty Axes whenever a control changes.

    The figure has `panels` Axes side by side, and fixed margins (`margins` overrides them), because
    an automatic layout would double the time of a redraw. It is shown as an ordinary picture below
    the controls, so that it stays when they lose their kernel.
    """

    def __init__(
        self,
        title: str,
        draw: Callable[..., Any],
        controls: dict[str, ipywidgets.ValueWidget],
        panels: int = 1,
        **margins: float,
    ) -> None:
        self.title, self.draw, self.controls = title, draw, controls
        with mpl.rc_context(STYLE):
            self.figure = Figure(figsize=(8, 3.4))
            self.canvas = FigureCanvasAgg(self.figure)
            layout = {"left": 0.09, "right": 0.97, "bottom": 0.15, "top": 0.86, "wspace": 0.3}
            self.figure.subplots(1, panels, gridspec_kw=layout | margins)
        super().__init__(list(controls.values()), layout={"flex_flow": "row wrap"})
        self.shown_as: str | None = None
        self.redraw()
        for control in controls.values():
            control.observe(self.redraw, "value")

    def at(self, **values: Any) -> Self:
        """Move controls, by name, and return the widget."""
        for name, value in values.items():
            self.controls[name].value = value
        return self

    def render(self, **values: Any) -> bytes:
        """The figure as a PNG, at these values and otherwise where the controls stand."""
        with mpl.rc_context(STYLE):
            for ax in self.figure.axes:
                ax.clear()
            self.draw(*self.figure.axes, **{k: c.value for k, c in self.controls.items()} | values)
            picture = BytesIO()
            self.canvas.print_png(picture, pil_kwargs={"compress_level": 2})
        return picture.getvalue()

    def redraw(self, change: Any = None) -> None:
        self.picture = self.render()
        if self.shown_as:
            self._show_picture(update=True)

    def _show_picture(self, update: bool = False) -> None:
        bundle = {"text/plain": f"Figure: {self.title}", "image/png": self.picture}
        size = {"image/png": {"width": 800, "height": 340}}
        display(bundle, raw=True, metadata=size, display_id=self.shown_as, update=update)

    def _ipython_display_(self) -> None:
        self.shown_as = self.shown_as or uuid4().hex
        display(self._repr_mimebundle_() | {"text/plain": f"Widget: {self.title}"}, raw=True)
        self._show_picture()
        display({"text/plain": IF_STUCK, "text/html": f"<small>{IF_STUCK}</small>"}, raw=True)

"""Make nbval strict, repeatable, and aware of sliders."""

import os
from pathlib import Path

# Progress bars appear only when a machine is slow, so they must not count as output.
os.environ["TQDM_DISABLE"] = "1"

# nbval sees a slider only at its default value. This visits both ends of every control, and
# calls the function directly because a widget would swallow the error.
TRY_SLIDER_ENDS = """
def _try_slider_ends():
    import ipywidgets, matplotlib.pyplot
    sliders = [
        widget for widget in ipywidgets.widgets.widget._instances.values()
        if isinstance(widget, ipywidgets.interactive)
    ]
    assert sliders, "This cell is tagged 'slider' but made none."
    for slider in sliders:
        controls = {control._kwarg: control for control in slider.kwargs_widgets}
        defaults = {name: control.get_interact_value() for name, control in controls.items()}
        for name, control in controls.items():
            if isinstance(control, ipywidgets.FloatLogSlider):
                ends = control.base**control.min, control.base**control.max
            elif hasattr(control, "options"):
                ends = control._options_values[0], control._options_values[-1]
            elif hasattr(control, "min"):
                ends = control.min, control.max
            else:
                ends = (False, True) if isinstance(control, ipywidgets.Checkbox) else ()
            for end in ends:
                slider.f(**{**defaults, name: end})
                matplotlib.pyplot.close("all")
        slider.close()
_try_slider_ends()
"""


def pytest_configure(config):
    # An absolute path, so that the tests also run from a subfolder.
    config.option.nbval_sanitize_with = str(Path(__file__).parent / "tests" / "sanitize.cfg")


def pytest_collection_modifyitems(items):
    for item in items:
        cell = getattr(item, "cell", None)
        if cell is not None and "slider" in cell.metadata.get("tags", ()):
            cell.source += "\n" + TRY_SLIDER_ENDS

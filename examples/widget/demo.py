"""Run with: ./build-library && orchestrate run -- python demo.py"""

from acme.bindings import widget

handle = widget.create(widget.Shape(teeth=12, radius=0.5))
widget.wind(handle, turns=3)
print(f"{widget.get_ticks(handle)} ticks over {widget.get_distance(handle):.2f}")
try:
    widget.wind(handle, widget.MAX_TURNS)
except widget.WidgetError as error:
    print(error)
widget.destroy(handle)

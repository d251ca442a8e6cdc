libflame_gtk_sources += files(
  'flame-canvas-input.c',
  'flame-canvas.c',
  'flame-compat.c',
  'flame-pacer.c',
  'flame-painter.c',
  'flame-view.c',
  'flame-widgets.c',
)

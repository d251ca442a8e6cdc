libflame_gtk_sources += files(
  'flame-frames.c',
  'flame-shortcut.c',
)

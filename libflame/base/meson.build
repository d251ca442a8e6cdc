libflame_sources += files(
  'flame-error.c',
  'flame-message.c',
  'flame-units.c',
  'flame-write.c',
)

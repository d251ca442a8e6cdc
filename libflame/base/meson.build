libflame_base_sources = files(
  'flame-error.c',
  'flame-message.c',
  'flame-module-file.c',
  'flame-quantity.c',
  'flame-units.c',
  'flame-write.c',
)

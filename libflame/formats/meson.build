libflame_sources += files(
  'flame-destination.c',
  'flame-fields.c',
  'flame-files.c',
  'flame-format-flame.c',
  'flame-input.c',
  'flame-json-quoter.c',
  'flame-native-writer.c',
  'flame-output.c',
  'flame-registry.c',
  'flame-watch.c',
)

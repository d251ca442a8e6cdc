libflame_sources += files(
  'flame-attachment.c',
  'flame-capture-file.c',
  'flame-collector.c',
  'flame-labeller.c',
  'flame-launch.c',
  'flame-programs.c',
  'flame-reader-loop.c',
  'flame-reader-paths.c',
  'flame-reader-samples.c',
  'flame-reader-threads.c',
  'flame-reader-timeline.c',
  'flame-reader.c',
)

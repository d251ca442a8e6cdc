libflame_sources += files(
  'flame-builder.c',
  'flame-pool.c',
  'flame-process.c',
  'flame-profile.c',
  'flame-series.c',
  'flame-thread.c',
  'flame-thread-builder.c',
  'flame-tracks.c',
)

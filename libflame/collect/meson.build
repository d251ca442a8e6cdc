libflame_sources += files(
  'flame-collect.c',
  'flame-collector.c',
  'flame-launch.c',
  'flame-names.c',
  'flame-reader.c',
  'flame-reader-loop.c',
  'flame-reader-paths.c',
  'flame-reader-threads.c',
  'flame-reader-timeline.c',
  'flame-source.c',
  'flame-symbols.c',
)

if libdw_dep.found()
  libflame_sources += files('flame-binary.c')
endif

libflame_sources += files(
  'flame-catalog.c',
  'flame-clock.c',
  'flame-control.c',
  'flame-events.c',
  'flame-helper.c',
  'flame-layout.c',
  'flame-loop.c',
  'flame-mapping.c',
  'flame-modules.c',
  'flame-paths.c',
  'flame-periods.c',
  'flame-proc.c',
  'flame-reaper.c',
  'flame-recorder.c',
  'flame-recording.c',
  'flame-requests.c',
  'flame-ring.c',
  'flame-runtime.c',
  'flame-sampler.c',
  'flame-scope.c',
  'flame-session.c',
  'flame-settings.c',
  'flame-sites.c',
  'flame-stall-log.c',
  'flame-storage.c',
  'flame-threads.c',
  'flame-unwinder.c',
  'flame-watcher.c',
)

if libdw_dep.found()
  libflame_sources += files('flame-elf.c')
endif

libflame_capture_sources = files(
  'flame-capture.c',
  'flame-clock.c',
  'flame-control.c',
  'flame-mapping.c',
  'flame-proc.c',
  'flame-reaper.c',
  'flame-session.c',
)

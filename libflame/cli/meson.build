flame_cli_sources = files(
  'flame-answer.c',
  'flame-child.c',
  'flame-command-bundle.c',
  'flame-command-check.c',
  'flame-command-convert.c',
  'flame-command-diff.c',
  'flame-command-record.c',
  'flame-command-recover.c',
  'flame-command-report.c',
  'flame-command-run.c',
  'flame-command-stalls.c',
  'flame-command-summary.c',
  'flame-command-symbolize.c',
  'flame-command.c',
  'flame-listing.c',
  'flame-main.c',
  'flame-preloading.c',
  'flame-profiles.c',
  'flame-saving.c',
  'flame-terminal.c',
)

# From the installed command to the library, so that it runs from any prefix, even a moved one.
bindir_parts = (get_option('prefix') / get_option('bindir')).split('/')
libdir_parts = (get_option('prefix') / get_option('libdir')).split('/')
ups = []
downs = []
foreach i : range(bindir_parts.length() + libdir_parts.length())
  if ups.length() + downs.length() > 0 or bindir_parts.get(i, '') != libdir_parts.get(i, '')
    ups += i < bindir_parts.length() ? ['..'] : []
    downs += i < libdir_parts.length() ? [libdir_parts[i]] : []
  endif
endforeach
libdir_from_bindir = '/'.join(['.'] + ups + downs)

programs_rpath = '$ORIGIN/@0@:$ORIGIN/@0@/flame-profiler-1'.format(libdir_from_bindir)

flame_cli = executable('flame-profiler', flame_cli_sources,
  c_args: '-DFLAME_PKGLIBDIR_FROM_BINDIR="@0@"'.format(libdir_from_bindir / 'flame-profiler-1'),
  c_pch: '../pch/flame-gio-pch.h',
  dependencies: [libflame_tools_dep, json_glib_dep, dl_dep],
  gnu_symbol_visibility: 'hidden',
  export_dynamic: true,
  install_rpath: programs_rpath,
  install: true,
)
meson.override_find_program('flame-profiler', flame_cli)

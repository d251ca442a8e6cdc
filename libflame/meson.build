version_parts = meson.project_version().split('.')
libflame_version_h = configure_file(
  input: 'flame-version.h.in',
  output: 'flame-version.h',
  configuration: {
    'VERSION': meson.project_version(),
    'MAJOR': version_parts[0],
    'MINOR': version_parts[1],
    'MICRO': version_parts[2],
  },
)

libflame_headers = files(
  'flame.h',
  'flame-error.h',
  'flame-macros.h',
  'flame-profile.h',
  'flame-recording.h',
)
install_headers(libflame_headers, libflame_version_h, subdir: 'flame-profiler-1/libflame')

libflame_sources = files('flame-lifecycle.c')
libflame_deps = [glib_dep, json_glib_dep, threads_dep, math_dep, yajl_dep, libdw_dep]

subdir('base')
subdir('model')
subdir('record')
subdir('collect')
subdir('analysis')
subdir('formats')

# Never unloaded: threads, thread destructors and the main loop keep pointers into it.
libflame = shared_library('flame-profiler-1', libflame_sources, flame_page_resources,
  include_directories: root_inc,
  dependencies: libflame_deps,
  gnu_symbol_visibility: 'hidden',
  link_args: [
    '-Wl,--version-script=' + meson.current_source_dir() / 'flame.map',
    '-Wl,-Bsymbolic-functions',
    '-Wl,-z,nodelete',
  ],
  link_depends: 'flame.map',
  soversion: 0,
  install: true,
)

libflame_dep = declare_dependency(
  link_with: libflame,
  include_directories: root_inc,
  dependencies: glib_dep,
)
meson.override_dependency('flame-profiler-1', libflame_dep)

# The same objects with their hidden symbols in reach, for tests. Never link both.
libflame_static_dep = declare_dependency(
  link_whole: static_library('flame-internal',
    objects: libflame.extract_all_objects(recursive: true),
    build_by_default: false,
  ),
  include_directories: root_inc,
  dependencies: libflame_deps,
)

pkgconfig.generate(libflame,
  name: 'flame-profiler',
  filebase: 'flame-profiler-1',
  description: 'A flame profiler for GLib applications',
  subdirs: 'flame-profiler-1',
  requires: glib_dep,
)

if gir_scanner.found()
  libflame_gir = gnome.generate_gir(libflame,
    sources: [libflame_headers, libflame_version_h, libflame_sources],
    namespace: 'Flame',
    nsversion: '1',
    header: 'libflame/flame.h',
    export_packages: 'flame-profiler-1',
    includes: 'GObject-2.0',
    fatal_warnings: get_option('werror'),
    install: true,
  )
endif

subdir('preload')
subdir('cli')

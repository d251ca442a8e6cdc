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

# What the probe and the tools both have, each its own copy.
subdir('base')
subdir('capture')

# The probe.
subdir('record')
libflame_probe_sources = [files('flame-lifecycle.c', 'flame-profile-calls.c'), libflame_record_sources]

# The tools. Each folder adds to libflame_sources.
libflame_sources = files('flame-tools.c')
libflame_deps = [glib_dep, json_glib_dep, threads_dep, math_dep, yajl_dep, libdw_dep, protobuf_dep, sysprof_dep]
subdir('model')
subdir('symbols')
subdir('collect')
subdir('analysis')
subdir('formats')

# Neither library is ever unloaded: threads, the main loop and GObject keep pointers into them.
libflame_link_args = ['-Wl,-Bsymbolic-functions', '-Wl,-z,nodelete', '-Wl,--gc-sections']
libflame_kwargs = {'include_directories': root_inc, 'gnu_symbol_visibility': 'hidden'}

libflame_common = static_library('flame-common', libflame_base_sources, libflame_capture_sources,
  c_args: '-ffunction-sections',
  dependencies: glib_dep.partial_dependency(compile_args: true),
  kwargs: libflame_kwargs,
)

libflame_tools = shared_library('flame-tools', libflame_sources, flame_page_resources,
  c_pch: 'pch/flame-gio-pch.h',
  link_whole: libflame_common,
  dependencies: libflame_deps,
  link_args: [libflame_link_args, '-Wl,--version-script=' + meson.current_source_dir() / 'flame-tools.map'],
  link_depends: 'flame-tools.map',
  install: true,
  install_dir: pkglibdir,
  kwargs: libflame_kwargs,
)

libflame = shared_library('flame-profiler-1', libflame_probe_sources, 'flame-tools-loader.c',
  link_whole: libflame_common,
  dependencies: [glib_dep.partial_dependency(compile_args: true), threads_dep, dl_dep],
  link_args: [libflame_link_args, '-Wl,--version-script=' + meson.current_source_dir() / 'flame.map'],
  # Whoever builds the probe needs the tools too, though it does not link them.
  link_depends: ['flame.map', libflame_tools],
  soversion: 0,
  install: true,
  kwargs: libflame_kwargs,
)

libflame_dep = declare_dependency(
  link_with: libflame,
  include_directories: root_inc,
  dependencies: glib_dep,
)
meson.override_dependency('flame-profiler-1', libflame_dep)

# For this project's own programs.
libflame_tools_dep = declare_dependency(link_with: libflame_tools, dependencies: libflame_dep)

# The objects of both, with their hidden symbols in reach, for tests. Never link the libraries too.
libflame_static_dep = declare_dependency(
  link_whole: static_library('flame-internal', meson.project_source_root() / 'tests/support/linked-tools.c',
    objects: [libflame.extract_objects(libflame_probe_sources), libflame_tools.extract_all_objects(recursive: false),
              libflame_common.extract_all_objects(recursive: false)],
    include_directories: root_inc,
    dependencies: glib_dep,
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
    sources: [libflame_headers, libflame_version_h, libflame_base_sources, libflame_probe_sources],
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

libflame_gtk_headers = files('../libflame/flame-gtk.h')
install_headers(libflame_gtk_headers, subdir: 'flame-profiler-1/libflame')

libflame_gtk_sources = []

# Each folder uses only those above it.
subdir('layout')
subdir('document')
subdir('canvas')
subdir('views')
subdir('panel')
subdir('toolkit')

libflame_gtk_deps = [libflame_tools_dep, gtk_dep, flame_layout_dep]

# Never unloaded: GObject types cannot be.
libflame_gtk = shared_library('flame-profiler-gtk-1', libflame_gtk_sources, flame_panel_resources,
  c_pch: 'pch/flame-gtk-pch.h',
  dependencies: libflame_gtk_deps,
  gnu_symbol_visibility: 'hidden',
  link_args: [
    '-Wl,--version-script=' + meson.current_source_dir() / 'flame-gtk.map',
    '-Wl,-z,nodelete',
  ],
  link_depends: 'flame-gtk.map',
  soversion: 0,
  install_rpath: '$ORIGIN:$ORIGIN/flame-profiler-1',
  install: true,
)

# A program that names FlamePanel only in a .ui file uses no symbol of the library, so --as-needed
# would leave it out.
keep_library = '-Wl,--push-state,--no-as-needed,@0@,--pop-state'

libflame_gtk_dep = declare_dependency(
  link_with: libflame_gtk,
  link_args: keep_library.format(libflame_gtk.full_path()),
  dependencies: [libflame_dep, gtk_dep],
)
meson.override_dependency('flame-profiler-gtk-1', libflame_gtk_dep)

# The same objects with their hidden symbols in reach, for tests. Never link both.
libflame_gtk_static_dep = declare_dependency(
  link_whole: static_library('flame-gtk-internal',
    objects: libflame_gtk.extract_all_objects(recursive: false),
    build_by_default: false,
  ),
  dependencies: libflame_gtk_deps,
)

pkgconfig.generate(libflame_gtk,
  name: 'flame-profiler-gtk',
  filebase: 'flame-profiler-gtk-1',
  description: 'The flame profiler\'s panel for GTK 4 applications',
  subdirs: 'flame-profiler-1',
  libraries: keep_library.format('${libdir}/libflame-profiler-gtk-1.so'),
  requires: ['flame-profiler-1', gtk_dep],
)

if gir_scanner.found()
  libflame_gtk_gir = gnome.generate_gir(libflame_gtk,
    sources: [libflame_gtk_headers, libflame_gtk_sources],
    namespace: 'FlameGtk',
    nsversion: '1',
    identifier_prefix: 'Flame',
    symbol_prefix: 'flame',
    header: 'libflame/flame-gtk.h',
    export_packages: 'flame-profiler-gtk-1',
    includes: [libflame_gir[0], 'Gtk-4.0'],
    fatal_warnings: get_option('werror'),
    install: true,
  )
endif

subdir('app')

if not meson.is_subproject()
  subdir('data')
endif

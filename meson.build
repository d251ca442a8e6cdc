project('flame-profiler', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

gnome = import('gnome')
i18n = import('i18n')
pkgconfig = import('pkgconfig')
cc = meson.get_compiler('c')

if host_machine.system() != 'linux'
  error('flame-profiler runs on Linux only')
endif

glib_dep = dependency('gio-2.0', version: '>= 2.74')
json_glib_dep = dependency('json-glib-1.0')
threads_dep = dependency('threads')
dl_dep = dependency('dl')
math_dep = cc.find_library('m', required: false)
yajl_dep = dependency('yajl', required: get_option('json-import'))
libdw_dep = dependency('libdw', required: get_option('symbols'))
lzma_dep = dependency('liblzma', required: libdw_dep.found())
libiberty_dep = cc.find_library('iberty', required: get_option('symbols').require(libdw_dep.found()))
sysprof_dep = dependency('sysprof-capture-4', required: get_option('sysprof'))
protoc_c = find_program('protoc-c', native: true, required: get_option('pprof'))
protobuf_dep = dependency('libprotobuf-c', required: get_option('pprof').require(protoc_c.found()))
has_pprof = protobuf_dep.found()
gtk_dep = dependency('gtk4', version: '>= 4.8', required: get_option('gtk'))

# An application that builds the profiler for itself has no use for bindings, unless it asks.
gir_scanner = find_program('g-ir-scanner',
  required: get_option('introspection').disable_auto_if(meson.is_subproject()),
)

pkglibdir = get_option('libdir') / 'flame-profiler-1'
root_inc = include_directories('.')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DG_LOG_DOMAIN="Flame"',
  '-DGETTEXT_PACKAGE="flame-profiler"',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  cc.get_supported_arguments(
    '-Wno-unused-parameter',
    '-Wno-atomic-alignment',
    '-Wno-missing-field-initializers',
    '-Wduplicated-branches',
    '-Wduplicated-cond',
    '-Wformat=2',
    '-Wimplicit-fallthrough',
    '-Wlogical-op',
    '-Wmissing-declarations',
    '-Wmissing-prototypes',
    '-Wold-style-definition',
    '-Wpointer-arith',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wvla',
    '-Wwrite-strings',
  ),
  language: 'c',
)

# What another C library than glibc may lack, and where it would be declared.
libc_args = []
foreach symbol, header : {
  'TEMP_FAILURE_RETRY': 'unistd.h',
  'basename': 'string.h',
  'close_range': 'unistd.h',
  'sem_clockwait': 'semaphore.h',
  'sigabbrev_np': 'string.h',
  'tgkill': 'signal.h',
  'RTLD_DI_ORIGIN': 'dlfcn.h',
}
  if not cc.has_header_symbol(header, symbol, args: '-D_GNU_SOURCE')
    libc_args += '-DFLAME_LACKS_' + symbol.to_upper()
  endif
endforeach
if libc_args.length() > 0
  add_project_arguments(libc_args, '-include', meson.current_source_dir() / 'libflame/base/flame-libc-fallbacks.h', language: 'c')
endif

# Some 32-bit CPUs have no instructions for 64-bit atomics.
if cc.sizeof('void *') < 8
  add_project_dependencies(cc.find_library('atomic', required: false), language: 'c')
endif

# For ARM64, Clang takes the first for the frame pointer. The second is what GCC means by it.
if host_machine.cpu_family() == 'aarch64' and cc.get_id() == 'clang'
  add_project_arguments('-D__builtin_dwarf_cfa=__builtin_sponentry', language: 'c')
endif

config = configuration_data()
config.set_quoted('FLAME_LOCALEDIR', get_option('prefix') / get_option('localedir'))
config.set10('FLAME_HAVE_YAJL', yajl_dep.found())
config.set10('FLAME_HAVE_LIBDW', libdw_dep.found())
config.set10('FLAME_HAVE_LIBIBERTY', libiberty_dep.found())
config.set10('FLAME_HAVE_PPROF', has_pprof)
config.set10('FLAME_HAVE_SYSPROF', sysprof_dep.found())
configure_file(output: 'flame-config.h', configuration: config)

subdir('libflame')

if gtk_dep.found()
  subdir('gtk-viewer')
endif

subdir('po')

if not meson.is_subproject()
  subdir('docs')
  if gtk_dep.found()
    subdir('demo')
  endif
  if get_option('tests')
    subdir('tests')
  endif
endif

summary({
  'Panel and viewer': gtk_dep.found(),
  'JSON import': yajl_dep.found(),
  'pprof profiles': has_pprof,
  'Sysprof captures': sysprof_dep.found(),
  'Function names': libdw_dep.found(),
  'Names of C++ and Rust': libiberty_dep.found(),
  'Unmodified programs': get_option('preload').allowed(),
  'Introspection': gir_scanner.found(),
}, bool_yn: true)

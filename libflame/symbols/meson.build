libflame_sources += files('flame-script-files.c',
  'flame-symbolize.c', 'flame-symbols.c')

if libdw_dep.found()
  libflame_deps += [lzma_dep, libiberty_dep]
  libflame_sources += files(
    'flame-binary.c',
    'flame-debug-files.c',
    'flame-dwarf.c',
    'flame-elf.c',
    'flame-resolver-dwarf.c',
    'flame-resolver-symbol-table.c',
    'flame-resolver-vala.c',
  )
endif

if libiberty_dep.found()
  libflame_sources += files('flame-resolver-demangler.c')
endif

libflame_sources += files('flame-symbols.c')

if libdw_dep.found()
  libflame_sources += files(
    'flame-binary.c',
    'flame-resolver-demangler.c',
    'flame-resolver-dwarf.c',
    'flame-resolver-symbol-table.c',
  )
endif

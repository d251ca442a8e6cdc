libflame_sources += [
  files('flame-format-pprof.c', 'flame-pprof-writer.c'),
  custom_target(
    input: 'pprof.proto',
    output: ['pprof.pb-c.c', 'pprof.pb-c.h'],
    command: [protoc_c, '--proto_path=@CURRENT_SOURCE_DIR@', '--c_out=@OUTDIR@', '@INPUT@'],
  ),
]

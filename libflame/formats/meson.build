libflame_sources += files(
  'flame-caption.c',
  'flame-fields.c',
  'flame-format-bfg.c',
  'flame-format-cpuprofile.c',
  'flame-format-folded.c',
  'flame-format-svg.c',
  'flame-format-text.c',
  'flame-grid.c',
  'flame-import-samples.c',
  'flame-import.c',
  'flame-lines.c',
  'flame-protobuf.c',
  'flame-refusals.c',
  'flame-registry.c',
  'graph/flame-call-graph.c',
  'graph/flame-format-callgrind.c',
  'graph/flame-format-dot.c',
  'graph/flame-format-png.c',
  'graph/flame-format-pstats.c',
  'html/flame-format-html.c',
  'html/flame-page-data.c',
  'html/flame-page-frames.c',
  'html/flame-page-graph.c',
  'html/flame-page-writer.c',
  'io/flame-destination.c',
  'io/flame-file-state.c',
  'io/flame-input.c',
  'io/flame-memory.c',
  'io/flame-number.c',
  'io/flame-output.c',
  'json/flame-json-quoter.c',
  'json/flame-json-reader.c',
  'json/flame-json-tokens.c',
  'native/flame-format-flame.c',
  'native/flame-native-writer.c',
  'perf/flame-format-perf.c',
  'perf/flame-perf-line.c',
  'speedscope/flame-format-speedscope.c',
  'speedscope/flame-speedscope-writer.c',
  'trace/flame-format-trace.c',
  'trace/flame-trace-event.c',
  'trace/flame-trace-nest.c',
  'trace/flame-trace-pairs.c',
  'trace/flame-trace-store.c',
  'trace/flame-trace-writer.c',
)

if has_pprof
  subdir('pprof')
endif

if sysprof_dep.found()
  libflame_sources += files(
    'sysprof/flame-format-sysprof.c',
    'sysprof/flame-sysprof-events.c',
    'sysprof/flame-sysprof-names.c',
    'sysprof/flame-sysprof-writer.c',
  )
endif

# Registered on first use, and not by a constructor.
flame_page_resources = gnome.compile_resources('flame-page-resources', 'html/page.gresource.xml',
  source_dir: 'html',
  c_name: 'flame_page',
  extra_args: '--manual-register',
)

install_man('flame-profiler.1')

docs_option = get_option('docs').require(gir_scanner.found(),
  error_message: 'the API reference is made from the introspection data',
)
gi_docgen = find_program('gi-docgen', required: docs_option)

if gi_docgen.found()
  references = {'flame-profiler-1': ['Flame', libflame_gir[0], 'Recording, loading and saving profiles']}
  if gtk_dep.found()
    references += {'flame-profiler-gtk-1': ['FlameGtk', libflame_gtk_gir[0], 'The panel, a GTK 4 widget']}
  endif

  foreach package, reference : references
    custom_target(package + '-reference',
      input: [
        configure_file(
          input: 'reference.toml.in',
          output: reference[0] + '.toml',
          configuration: {'VERSION': meson.project_version(), 'DESCRIPTION': reference[2]},
        ),
        reference[1],
      ],
      output: package,
      command: [
        gi_docgen, 'generate', '--quiet', '--no-namespace-dir',
        get_option('werror') ? ['--fatal-warnings'] : [],
        '--add-include-path', meson.project_build_root() / 'libflame',
        '--config', '@INPUT0@',
        '--output-dir', '@OUTPUT@',
        '@INPUT1@',
      ],
      install: true,
      install_dir: get_option('datadir') / 'doc',
    )
  endforeach
endif

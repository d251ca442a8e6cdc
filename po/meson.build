# meson compile flame-profiler-pot writes the template anew.
i18n.gettext(meson.project_name(), preset: 'glib', args: ['--add-location=file'])

libflame_sources += files()

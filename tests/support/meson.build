
# For a test that needs a window: test(name, with_display, args: [program, ...]).
with_display = find_program('with-display')

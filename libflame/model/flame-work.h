#pragma once

/* The kinds of work that analysis puts libraries' time down to. Each is shown as a frame, so a
 * profile with modules has a label for it. */

#define FLAME_FOR_EACH_WORK(X)             \
  X (ACCESSIBILITY, "(accessibility)")     \
  X (ANIMATION, "(styling and animation)") \
  X (BUILDING, "(building widgets)")       \
  X (DBUS, "(D-Bus)")                      \
  X (FONTS, "(font loading)")              \
  X (ICONS, "(icon lookup)")               \
  X (IMAGES, "(image loading)")            \
  X (INPUT, "(input handling)")            \
  X (LIBRARIES, "(library loading)")       \
  X (MEDIA, "(audio and video)")           \
  X (PATTERNS, "(regular expressions)")    \
  X (RENDERING, "(rendering)")             \
  X (SOURCE, "(source editing)")           \
  X (SPELLING, "(spell checking)")         \
  X (STYLING, "(styling)")                 \
  X (TEXT, "(text layout)")                \
  X (WINDOW_SYSTEM, "(window system)")

typedef enum
{
  FLAME_WORK_UNKNOWN,
#define FLAME_WORK_VALUE(id, name) FLAME_WORK_##id,
  FLAME_FOR_EACH_WORK (FLAME_WORK_VALUE)
#undef FLAME_WORK_VALUE
      FLAME_N_WORKS,
} FlameWork;

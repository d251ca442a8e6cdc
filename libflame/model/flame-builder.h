#pragma once

#include "libflame/model/flame-profile-private.h"
#include "libflame/model/flame-thread-builder.h"

FLAME_SHARED_BEGIN

/* Makes profiles. It can go on after each one, and the next shares what has not changed. */
typedef struct _FlameBuilder FlameBuilder;

FlameBuilder *flame_builder_new (void);
void flame_builder_free (FlameBuilder *self);

/* To fill in. A duration that is too short for the events is lengthened in the profile. */
FlameProfileInfo *flame_builder_get_info (FlameBuilder *self);

/* Finds or adds a label; new ones are numbered in order. Text is copied, and bad UTF-8 mended.
 * @file may be NULL. */
guint32 flame_builder_add_label (FlameBuilder *self,
                                 const char *name,
                                 const char *file,
                                 guint32 line,
                                 FlameLabelFlags flags);

/* These find or add in the same way. What they refer to must have been added before. */
guint32 flame_builder_add_module (FlameBuilder *self, const char *path, const char *build_id);
guint32 flame_builder_add_frame (FlameBuilder *self, const FlameStackFrame *frame);
guint32 flame_builder_add_stack (FlameBuilder *self, guint32 caller, guint32 frame);

/* The same for a label or a module that has all of its members. */
guint32 flame_builder_copy_label (FlameBuilder *self, const FlameLabel *label);
guint32 flame_builder_copy_module (FlameBuilder *self, const FlameModule *module);

/* Like flame_builder_add_stack(), but where a compiler has made two frames of one call, @frame
 * takes the place of its caller. */
guint32 flame_builder_add_native_stack (FlameBuilder *self, guint32 caller, guint32 frame);

/* A stack whose innermost frame has nothing but a name. */
guint32 flame_builder_add_named_stack (FlameBuilder *self, guint32 caller, guint32 label);

/* Gives a new builder the labels, modules, frames and stacks of @profile, under their numbers. */
void flame_builder_copy_names (FlameBuilder *self, FlameProfile *profile);

/* Adds a process or replaces the one with its pid. A problem in words is turned into its code.
 * The first that claims to be the main one is;
 * if none does, the first of all. */
void flame_builder_set_process (FlameBuilder *self, const FlameProcess *process);

/* Always a new thread, owned by @self. Its process is added, without a name, if it is missing. */
FlameThreadBuilder *flame_builder_add_thread (FlameBuilder *self, gint64 pid, gint64 tid);

/* For the next profile only. */
void flame_builder_add_warning (FlameBuilder *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

FlameProfile *flame_builder_build (FlameBuilder *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FlameBuilder, flame_builder_free)

FLAME_SHARED_END

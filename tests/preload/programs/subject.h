#pragma once

#include <gio/gio.h>

/* Has the properties "label" and "count", and these signals:
 *
 *   void     changed (int)        detailed, with a default handler that prints
 *   void     poked ()             which GLib can emit by its fast path
 *   gboolean ask (const char *)   the first TRUE wins
 *   int      sum (int, double)    adds up the answers
 *   void     old ()               deprecated */
G_DECLARE_FINAL_TYPE (Subject, subject, TEST, SUBJECT, GObject)

Subject *subject_new (void);
void subject_set_label (Subject *self, const char *label);

typedef struct
{
  const char *name;
  void (*run) (void);
} Scenario;

/* Each ends with a NULL name. */
extern const Scenario signal_scenarios[];
extern const Scenario indirect_scenarios[];
extern const Scenario source_scenarios[];
extern const Scenario process_scenarios[];

/* A line of the transcript. */
void say (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* Until nothing is ready. */
void drain (void);

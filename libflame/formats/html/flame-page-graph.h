#pragma once

#include "libflame/analysis/flame-stalls.h"
#include "libflame/formats/html/flame-page-writer.h"

/* What the page's graph and table can be about: a finding, a stall, a frame, or all of a profile.
 */
typedef struct
{
  const char *kind; /* with the number, its name in the address; NULL for the whole profile */
  guint number;
  const char *title;
  const char *place;
  GStrv details;       /* sentences on where else the time went */
  const char *nothing; /* what to say of an empty graph; NULL if the subject is a stretch of time */
  const FlamePart *culprit; /* may be NULL, as may the title, the place and the details */
  const FlameTable *table;  /* and its tree */
  const char *filter;       /* chooses the table's rows, unless it is NULL */
  guint max_functions;      /* the graph has all scopes, and so many of the heaviest other boxes */
} FlamePageSubject;

/* Its members, in an object that the caller has begun. */
void flame_page_put_subject (FlamePageWriter *writer, const FlamePageSubject *subject);

/* "at 1.2 s", and in which loop if there are several. */
char *flame_page_describe_place (FlameProfile *profile, const FlameThread *thread, gint64 start_ns);

/* Finds the captures of a session, and reads them all against one moment. */

#include "libflame/collect/flame-collector.h"

#include <fcntl.h>
#include <unistd.h>

#include "libflame/capture/flame-mapping.h"
#include "libflame/capture/flame-reaper.h"
#include "libflame/collect/flame-capture-file.h"
#include "libflame/collect/flame-reader.h"

/* A start, stop or clear in the middle of a collection makes it begin again, up to this limit. */
#define MAX_ATTEMPTS 4

#define MAX_REAPER_WAIT_MS 100

typedef struct
{
  FlameReader *reader;
  guint number;
  GPid pid;
  gboolean is_alive;
} Member;

struct _FlameCollector
{
  FlameSession *session;

  /* These begin anew with each epoch. */
  FlameBuilder *builder;
  GTree *members; /* by number */
  guint32 epoch;
  guint64 origin;
};

static void
member_free (gpointer data)
{
  flame_reader_free (((Member *) data)->reader);
  g_free (data);
}

static int
compare_numbers (gconstpointer a, gconstpointer b, gpointer user_data)
{
  return FLAME_COMPARE (*(const guint *) a, *(const guint *) b);
}

FlameCollector *
flame_collector_new (FlameSession *session)
{
  FlameCollector *self = g_new0 (FlameCollector, 1);

  self->session = session;
  self->builder = flame_builder_new ();
  self->members = g_tree_new_full (compare_numbers, NULL, NULL, member_free);
  return self;
}

void
flame_collector_free (FlameCollector *self)
{
  g_tree_unref (self->members);
  flame_builder_free (self->builder);
  g_free (self);
}

static void
follow_epoch (FlameCollector *self, const FlameControl *control)
{
  if (self->epoch == flame_state_get_epoch (control->state) && self->origin == control->origin)
    return;

  g_tree_remove_all (self->members);
  flame_builder_free (self->builder);
  self->builder = flame_builder_new ();
  self->epoch = flame_state_get_epoch (control->state);
  self->origin = control->origin;
}

static Member *
ensure_member (FlameCollector *self, guint number, GPid pid)
{
  Member *member = g_tree_lookup (self->members, &number);

  if (member == NULL)
    {
      member = g_new (Member, 1);
      *member = (Member){ flame_reader_new (self->builder, pid), number, pid, TRUE };
      g_tree_insert (self->members, &member->number, member);
    }
  return member;
}

static int
open_capture (FlameCollector *self, const Member *member)
{
  char path[PATH_MAX];

  flame_session_name_capture (self->session, member->number, member->pid, path);
  return open (path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
}

/* If the reaper is a thread of ours, it has been woken by now, and is about to date the death. */
static void
wait_for_reaper (FlameCollector *self, int fd, int *budget_ms)
{
  while (FLAME_LOAD (self->session->control->reaper_pid) == getpid () &&
         flame_capture_lacks_end (fd) && (*budget_ms)-- > 0)
    g_usleep (1000);
}

static void
find_members (FlameCollector *self, const FlameOwnCapture *own)
{
  g_autoptr (GDir) directory =
      self->session->directory != NULL ? g_dir_open (self->session->directory, 0, NULL) : NULL;
  int budget_ms = MAX_REAPER_WAIT_MS;
  const char *name;
  guint number;
  GPid pid;

  if (own != NULL)
    ensure_member (self, own->number, getpid ());

  while (directory != NULL && (name = g_dir_read_name (directory)) != NULL)
    if (flame_session_parse_capture_name (name, &number, &pid) &&
        (own == NULL || number != own->number))
      {
        Member *member = ensure_member (self, number, pid);
        int fd = member->is_alive ? open_capture (self, member) : -1;

        if (fd < 0)
          continue;

        member->is_alive = flame_file_is_mapped (fd);
        if (!member->is_alive)
          wait_for_reaper (self, fd, &budget_ms);
        close (fd);
      }
}

static void
read_member (FlameCollector *self,
             const Member *member,
             const FlameMoment *moment,
             const FlameOwnCapture *own)
{
  int fd;

  if (own != NULL && member->number == own->number)
    flame_reader_read (member->reader, moment, own->memory, -1, TRUE);
  else if (!flame_reader_is_done (member->reader) && (fd = open_capture (self, member)) >= 0)
    {
      flame_reader_read (member->reader, moment, NULL, fd, member->is_alive);
      close (fd);
    }
}

/* A clear gives back the room of the processes that had ended by then. */
static void
remove_capture (FlameCollector *self, const Member *member)
{
  char path[PATH_MAX];

  flame_session_name_capture (self->session, member->number, member->pid, path);
  if (unlink (path) == 0)
    FLAME_FETCH_ADD (self->session->control->n_removed, 1);
}

/* Gives the end of the last process. */
static guint64
read_members (FlameCollector *self, const FlameMoment *moment, const FlameOwnCapture *own)
{
  FlameProfileInfo *info = flame_builder_get_info (self->builder);
  FlameReader *chief = NULL;
  guint64 end = 0;

  info->n_computing_samples = info->unsampled_ns = 0;
  for (GTreeNode *node = g_tree_node_first (self->members); node != NULL;
       node = g_tree_node_next (node))
    {
      const Member *member = g_tree_node_value (node);
      FlameProcess process;

      read_member (self, member, moment, own);
      process = flame_reader_describe (member->reader, FALSE);
      flame_reader_add_to_info (member->reader, info);
      end = MAX (end, flame_reader_get_end (member->reader));

      if (flame_reader_is_relevant (member->reader, self->origin))
        {
          flame_builder_set_process (self->builder, &process);
          if (chief == NULL || flame_reader_get_rank (member->reader, moment) >
                                   flame_reader_get_rank (chief, moment))
            chief = member->reader;
        }
      else if (self->epoch != 0 &&
               flame_state_get_epoch (FLAME_LOAD (self->session->control->state)) == self->epoch)
        remove_capture (self, member);
    }

  if (chief != NULL && flame_reader_get_rank (chief, moment) > 0)
    {
      FlameProcess process = flame_reader_describe (chief, TRUE);

      flame_builder_set_process (self->builder, &process);
    }
  return end;
}

static void
set_extent (FlameCollector *self, const FlameControl *control, guint64 end)
{
  FlameProfileInfo *info = flame_builder_get_info (self->builder);

  if (!flame_state_has_begun (control->state))
    return;

  if (!flame_state_is_recording (control->state))
    end = MIN (end, flame_control_get_stop (control, control->state));
  info->started_at_us = control->origin_us;
  info->duration_ns = flame_clock_to_ns (&control->clock, (gint64) (end - control->origin));
}

static void
copy_control (FlameCollector *self, FlameMoment *moment)
{
  flame_copy_words (&moment->control, self->session->control, sizeof moment->control);
}

/* Gives NULL if a start, stop or clear came meanwhile. The last attempt gives its profile anyway.
 */
static FlameProfile *
try_to_collect (FlameCollector *self,
                FlameMoment *moment,
                const FlameOwnCapture *own,
                gboolean is_last_attempt)
{
  FlameControl *control = self->session->control;
  g_autoptr (FlameProfile) profile = NULL;

  copy_control (self, moment);
  follow_epoch (self, &moment->control);
  find_members (self, own);

  flame_clock_check (&control->clock);
  moment->now = flame_clock_read (&control->clock);
  set_extent (self, &moment->control, read_members (self, moment, own));

  flame_builder_get_info (self->builder)->n_missing_processes = moment->control.n_left_out;
  profile = flame_builder_build (self->builder);
  return is_last_attempt || FLAME_ACQUIRE (control->state) == moment->control.state
             ? g_steal_pointer (&profile)
             : NULL;
}

FlameProfile *
flame_collector_collect (FlameCollector *self, const FlameOwnCapture *own)
{
  g_autoptr (FlameSymbols) symbols = flame_symbols_new ();
  FlameMoment moment = { .symbols = symbols };
  FlameProfile *profile = NULL;

  for (int attempt = 1; profile == NULL; attempt++)
    profile = try_to_collect (self, &moment, own, attempt == MAX_ATTEMPTS);
  return profile;
}

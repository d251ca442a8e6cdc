/* The recorder against what is known to be right: a plain model, and the original's exports. */

#include <glib/gstdio.h>
#include <json-glib/json-glib.h>

#include "tests/record/scripted.h"

#define N_STEPS 300

static const char *const names[] = { "a", "b", "c" };

typedef struct
{
  const char *name;
  FlameToken token;
  guint depth;
  gint64 start_us;
  gint64 end_us; /* -1 while it is open */
  gboolean is_cut;
} Call;

typedef struct
{
  Call calls[N_STEPS]; /* in the order of their beginnings */
  guint n_calls;
  FlameToken tokens[N_STEPS + 1]; /* all that were ever given out */
  guint n_tokens;
  gint64 now_us;
  gint64 origin_us; /* -1 until there is a start */
  gboolean is_recording;
  gboolean wants_clear, wants_start, wants_stop;
} Model;

static void
close_from (Model *model, guint first, gboolean is_cut)
{
  for (Call *call = &model->calls[first]; call < &model->calls[model->n_calls]; call++)
    if (call->end_us < 0)
      {
        call->end_us = model->now_us;
        call->is_cut = is_cut;
      }
}

static void
begin (Model *model, const char *name)
{
  Call call = { name, flame_scope_begin (name), 0, model->now_us, -1 };

  g_assert_cmpint (call.token != 0, ==, model->is_recording);
  for (guint i = 0; i < model->n_calls; i++)
    call.depth += model->calls[i].end_us < 0;

  model->tokens[model->n_tokens++] = call.token;
  if (model->is_recording)
    model->calls[model->n_calls++] = call;
}

static void
end (Model *model, FlameToken token)
{
  flame_scope_end (token);
  for (guint i = 0; i < model->n_calls; i++)
    if (model->calls[i].token == token && model->calls[i].end_us < 0)
      close_from (model, i, FALSE);
}

static void
apply (Model *model)
{
  flame_apply_requests ();
  if (model->wants_clear)
    {
      model->n_calls = 0;
      model->origin_us = -1;
    }

  model->is_recording |= model->wants_start;
  if (model->is_recording && model->origin_us < 0)
    model->origin_us = model->now_us;

  if (model->wants_stop)
    {
      close_from (model, 0, TRUE);
      model->is_recording = FALSE;
    }
  model->wants_clear = model->wants_start = model->wants_stop = FALSE;
}

static gint64
get_duration_us (const Model *model, const Call *call)
{
  return (call->end_us < 0 ? model->now_us : call->end_us) - call->start_us;
}

static char *
describe_model (const Model *model)
{
  GString *text = g_string_new (NULL);
  guint depth = 0;

  for (const Call *call = model->calls; call < &model->calls[model->n_calls]; call++)
    if (get_duration_us (model, call) > 1000)
      {
        gint64 start_us = call->start_us - model->origin_us;

        for (; depth > call->depth; depth--)
          g_string_append (text, "} ");
        g_string_append_printf (text, "%s %.10g-%.10g%s { ", call->name, (double) start_us / 1e3,
                                (double) (start_us + get_duration_us (model, call)) / 1e3,
                                call->is_cut       ? " cut"
                                : call->end_us < 0 ? " open"
                                                   : "");
        depth++;
      }

  for (; depth > 0; depth--)
    g_string_append (text, "} ");
  g_string_replace (text, "{ } ", "", 0);
  return g_strchomp (g_string_free (text, FALSE));
}

static void
compare (const Model *model)
{
  g_autoptr (FlameProfile) profile = flame_collect ();
  g_autofree char *expected = describe_model (model);

  assert_timeline (expected);
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    {
      FlameTally sum = { 0 };
      FlameTally found = sum_tallies (profile, names[i]);

      for (const Call *call = model->calls; call < &model->calls[model->n_calls]; call++)
        if (call->name == names[i])
          {
            sum.n_calls++;
            sum.n_kept += get_duration_us (model, call) > 1000;
            sum.total_ns += get_duration_us (model, call) * 1000;
            sum.max_ns = MAX (sum.max_ns, get_duration_us (model, call) * 1000);
          }
      g_assert_cmpmem (&found, sizeof found, &sum, sizeof sum);
    }
}

static void
make_request (Model *model, int choice)
{
  static void (*const requests[]) (void) = { flame_request_clear, flame_request_stop,
                                             flame_request_start };

  requests[MIN (choice, 2)]();
  model->wants_clear |= choice == 0;
  model->wants_start |= choice >= 2;
  model->wants_stop = choice == 1 || (model->wants_stop && choice == 0);
}

static void
take_step (Model *model, GRand *rand)
{
  int choice = g_rand_int_range (rand, 0, 100);
  gint64 step_us = 250 * g_rand_int_range (rand, 0, 5);

  pass_ms ((double) step_us / 1e3);
  model->now_us += step_us;

  if (choice < 4)
    make_request (model, choice);
  else if (choice < 14)
    apply (model);
  else if (choice < 19)
    compare (model);
  else if (choice < 55)
    begin (model, names[choice % G_N_ELEMENTS (names)]);
  else
    end (model, model->tokens[g_rand_int_range (
                    rand, choice < 60 ? 0 : MAX ((int) model->n_tokens - 3, 0), model->n_tokens)]);
}

static void
test_random_programs_agree_with_a_plain_model (void)
{
  for (guint32 seed = 0; seed < 300; seed++)
    {
      g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
      Model model = { .is_recording = TRUE, .n_tokens = 1 };

      scripted_restart ();
      for (int i = 0; i < N_STEPS; i++)
        take_step (&model, rand);
      compare (&model);
    }
}

static JsonNode *
load_json (const char *path)
{
  g_autoptr (JsonParser) parser = json_parser_new ();

  g_assert_true (json_parser_load_from_file (parser, path, NULL));
  return json_parser_steal_root (parser);
}

/* The events are sorted by their starts. */
static void
replay (JsonArray *events)
{
  FlameToken tokens[16];
  gint64 ends_us[16];
  gint64 now_us = 0;
  guint depth = 0;

  for (guint i = 0; i < json_array_get_length (events) || depth > 0;)
    {
      JsonObject *event =
          i < json_array_get_length (events) ? json_array_get_object_element (events, i) : NULL;
      gint64 start_us = event != NULL ? json_object_get_int_member (event, "ts") : G_MAXINT64;
      gint64 next_us = depth > 0 ? MIN (start_us, ends_us[depth - 1]) : start_us;

      pass_ms ((double) (next_us - now_us) / 1e3);
      now_us = next_us;
      if (depth > 0 && ends_us[depth - 1] == now_us)
        flame_scope_end (tokens[--depth]);
      else
        {
          tokens[depth] = flame_scope_begin (json_object_get_string_member (event, "name"));
          ends_us[depth++] = start_us + json_object_get_int_member (event, "dur");
          i++;
        }
    }
}

static void
assert_same_tree (JsonObject *ours, JsonObject *theirs)
{
  JsonArray *our_children = json_object_get_array_member (ours, "children");
  JsonArray *their_children = json_object_get_array_member (theirs, "children");

  g_assert_cmpstr (
      json_array_get_string_element (json_object_get_array_member (ours, "stack"), 0), ==,
      json_array_get_string_element (json_object_get_array_member (theirs, "stack"), 0));
  g_assert_cmpfloat_with_epsilon (json_object_get_double_member (ours, "sampleCount"),
                                  json_object_get_double_member (theirs, "sampleCount"), 1e-12);
  g_assert_cmpuint (json_array_get_length (our_children), ==,
                    json_array_get_length (their_children));
  for (guint i = 0; i < json_array_get_length (our_children); i++)
    assert_same_tree (json_array_get_object_element (our_children, i),
                      json_array_get_object_element (their_children, i));
}

static JsonObject *
get_root (JsonNode *file)
{
  return json_object_get_object_member (
      json_object_get_object_member (json_node_get_object (file), "c"), "callStats");
}

static void
check_vector (const char *trace_path, const char *our_path)
{
  g_autoptr (GString) their_path = g_string_new (trace_path);
  g_autoptr (JsonNode) trace = load_json (trace_path);
  g_autoptr (FlameProfile) profile = NULL;
  g_autoptr (JsonNode) ours = NULL;
  g_autoptr (JsonNode) theirs = NULL;

  scripted_restart ();
  replay (json_object_get_array_member (json_node_get_object (trace), "traceEvents"));
  profile = flame_collect ();
  g_assert_true (flame_profile_save (profile, our_path, NULL));

  g_string_replace (their_path, ".trace.json", ".bfg.json", 0);
  ours = load_json (our_path);
  theirs = load_json (their_path->str);
  assert_same_tree (get_root (ours), get_root (theirs));
}

static void
test_replayed_vectors_give_the_trees_of_the_original (void)
{
  const char *vectors = g_test_get_filename (G_TEST_DIST, "fixtures", "bfg", NULL);
  g_autoptr (GDir) directory = g_dir_open (vectors, 0, NULL);
  g_autofree char *our_path = NULL;
  guint n_vectors = 0;
  const char *name;

  g_close (g_file_open_tmp ("XXXXXX.bfg.json", &our_path, NULL), NULL);
  while ((name = g_dir_read_name (directory)) != NULL)
    if (g_str_has_suffix (name, ".trace.json"))
      {
        g_autofree char *path = g_build_filename (vectors, name, NULL);

        check_vector (path, our_path);
        n_vectors++;
      }

  g_unlink (our_path);
  g_assert_cmpuint (n_vectors, ==, 7);
}

int
main (int argc, char **argv)
{
  scripted_init (&argc, &argv, (FlameSettings) FLAME_SETTINGS_DEFAULT);
  scripted_add_test ("/reference/random-programs-agree-with-a-plain-model",
                     test_random_programs_agree_with_a_plain_model);
  scripted_add_test ("/reference/replayed-vectors-give-the-trees-of-the-original",
                     test_replayed_vectors_give_the_trees_of_the_original);
  return g_test_run ();
}

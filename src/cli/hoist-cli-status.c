/* The commands that look after the journal: status, cancel and clear. */
#include "config.h"

#include <glib/gi18n.h>

#include "cli/hoist-cli.h"
#include "cli/hoist-terminal.h"
#include "cli/hoist-watch.h"
#include "destinations/hoist-secret.h"
#include "upload/hoist-summary.h"

typedef enum
{
  DROP_RUNNING,
  DROP_FAILED,
  DROP_UNFINISHED,
  DROP_FINISHED,
} DropState;

static const struct
{
  const char *id;
  const char *label;
} states[] = {
  [DROP_RUNNING] = { "running", N_ ("Running") },
  [DROP_FAILED] = { "failed", N_ ("Some failed; run “hoist-cli retry”") },
  [DROP_UNFINISHED] = { "unfinished", N_ ("Unfinished; run “hoist-cli resume”") },
  [DROP_FINISHED] = { "finished", N_ ("Finished") },
};

static DropState
get_state (const HoistDropSummary *drop)
{
  gboolean has_more = !drop->scanned || drop->tally[HOIST_TALLY_LEFT] > 0;

  if (has_more && drop->running)
    return DROP_RUNNING;
  if (drop->tally[HOIST_TALLY_FAILED] > 0)
    return DROP_FAILED;
  return has_more ? DROP_UNFINISHED : DROP_FINISHED;
}

static void
print_drop (const HoistDropSummary *drop)
{
  g_autoptr (GDateTime) created = g_date_time_new_from_unix_local (drop->created);
  g_autofree char *date = g_date_time_format (created, "%F %R");
  g_autofree char *tally = hoist_summary_dup_tallies (drop->tally, 0, FALSE);
  guint n_others = g_strv_length (drop->paths) - 1;

  hoist_print (stdout, "%" G_GINT64_FORMAT "  %s  %s", drop->id, date,
               _ (states[get_state (drop)].label));
  if (n_others == 0)
    hoist_print (stdout, "  %s → %s", drop->paths[0], drop->destination);
  else
    hoist_print (stdout, ngettext ("  %s and %u more → %s", "  %s and %u more → %s", n_others),
                 drop->paths[0], n_others, drop->destination);
  hoist_print (stdout, "  %s", tally);
}

static void
print_drop_as_json (const HoistDropSummary *drop)
{
  const char *const tally_names[HOIST_N_TALLIES] = {
    [HOIST_TALLY_LEFT] = "left",
    [HOIST_TALLY_UPLOADED] = "uploaded",
    [HOIST_TALLY_ALREADY_THERE] = "already_there",
    [HOIST_TALLY_SKIPPED] = "skipped",
    [HOIST_TALLY_FAILED] = "failed",
  };
  JsonObject *object = json_object_new ();
  JsonArray *paths = json_array_new ();

  for (char **path = drop->paths; *path != NULL; path++)
    {
      g_autofree char *valid = g_utf8_make_valid (*path, -1);

      json_array_add_string_element (paths, valid);
    }
  json_object_set_int_member (object, "id", drop->id);
  json_object_set_array_member (object, "paths", paths);
  json_object_set_string_member (object, "destination", drop->destination);
  json_object_set_int_member (object, "created", drop->created);
  json_object_set_string_member (object, "state", states[get_state (drop)].id);
  for (guint i = 0; i < HOIST_N_TALLIES; i++)
    json_object_set_int_member (object, tally_names[i], drop->tally[i]);
  hoist_print_json (object);
}

static gboolean
would_take_password (const HoistDropSummary *drop)
{
  g_autoptr (HoistConfig) config = hoist_config_copy (drop->config);

  if (drop->running || drop->finished || !config->typed || config->kind == HOIST_KIND_TRY_OUT)
    return FALSE;
  hoist_secret_fill (config, NULL);
  return config->secret != NULL;
}

static int
check_password_reach (GPtrArray *drops)
{
  g_autofree char *first = NULL;

  for (guint i = 0; i < drops->len; i++)
    {
      const HoistDropSummary *drop = g_ptr_array_index (drops, i);
      g_autofree char *server = hoist_config_get_server (drop->config);

      if (!would_take_password (drop) || g_strcmp0 (first, server) == 0)
        continue;
      if (first != NULL)
        {
          hoist_print (stderr,
                       _ ("HOIST_PASSWORD would go to both %s and %s. Unset it to be asked, or "
                          "name one upload by the ID that “hoist-cli status” shows."),
                       first, server);
          return HOIST_EXIT_USAGE;
        }
      first = g_steal_pointer (&server);
    }
  return HOIST_EXIT_DONE;
}

static gboolean
has_id (gconstpointer drop, gconstpointer id)
{
  return ((const HoistDropSummary *) drop)->id == *(const gint64 *) id;
}

static int
check_chosen (GPtrArray *drops, GArray *ids)
{
  g_autoptr (GPtrArray) chosen = g_ptr_array_new ();

  for (guint i = 0, index = 0; i < ids->len; i++)
    {
      const gint64 *id = &g_array_index (ids, gint64, i);

      if (!g_ptr_array_find_with_equal_func (drops, id, has_id, &index))
        {
          hoist_print (stderr, _ ("There is no upload %d. See “hoist-cli status”."), (int) *id);
          return HOIST_EXIT_USAGE;
        }
      if (((HoistDropSummary *) drops->pdata[index])->running)
        {
          hoist_print (stderr,
                       _ ("Upload %d is open in the window or in another command. Stop it there."),
                       (int) *id);
          return HOIST_EXIT_UNFINISHED;
        }
      g_ptr_array_add (chosen, drops->pdata[index]);
    }
  return check_password_reach (chosen);
}

int
hoist_cli_check_drops (HoistUploader *uploader, const HoistArguments *arguments)
{
  g_autoptr (GPtrArray) drops = hoist_cli_list_drops (uploader);
  int status =
    arguments->ids != NULL ? check_chosen (drops, arguments->ids) : check_password_reach (drops);

  if (status != HOIST_EXIT_DONE)
    hoist_cli_close_uploader (uploader);
  return status;
}

int
hoist_cli_status (const HoistArguments *arguments)
{
  int status = HOIST_EXIT_DONE;
  g_autoptr (HoistUploader) uploader = hoist_cli_open_uploader (arguments);
  g_autoptr (GPtrArray) drops = hoist_cli_list_drops (uploader);

  hoist_cli_close_uploader (uploader);
  if (hoist_cli_gave_notice (uploader))
    return HOIST_EXIT_UNFINISHED;

  if (drops->len == 0 && !arguments->json)
    hoist_print (stdout, _ ("There are no uploads."));
  for (guint i = 0; i < drops->len; i++)
    {
      const HoistDropSummary *drop = g_ptr_array_index (drops, i);

      (arguments->json ? print_drop_as_json : print_drop) (drop);
      if (get_state (drop) != DROP_FINISHED)
        status = HOIST_EXIT_UNFINISHED;
    }
  return status;
}

/* While it is paused, only reading the journal and scanning count as moving. */
static gboolean
is_loaded (HoistUploader *uploader)
{
  return g_list_model_get_n_items (hoist_uploader_get_queues (uploader, HOIST_JOB_READY)) > 0 &&
         !hoist_uploader_is_moving (uploader);
}

/* Cancelling comes first, since it removes the parts of large files from the server. */
static gboolean
give_up (HoistUploader *uploader, const HoistArguments *arguments)
{
  hoist_uploader_set_paused (uploader, TRUE);
  hoist_uploader_resume (uploader, arguments->ids != NULL ? HOIST_RESUME_HISTORY : 0,
                         arguments->ids);
  while (hoist_uploader_is_active (uploader) && !is_loaded (uploader))
    g_main_context_iteration (NULL, TRUE);

  hoist_uploader_cancel_all (uploader);
  gboolean is_clean = hoist_watch (uploader, arguments) && !hoist_cli_gave_notice (uploader);

  if (is_clean || arguments->force)
    hoist_uploader_forget_resumed (uploader);
  else
    hoist_print (
      stderr, _ ("Check the credentials and the network. To give up all the same, add --force."));
  return is_clean || arguments->force;
}

int
hoist_cli_cancel (const HoistArguments *arguments)
{
  g_autoptr (HoistUploader) uploader = hoist_cli_open_uploader (arguments);
  int status = hoist_cli_check_drops (uploader, arguments);

  if (status != HOIST_EXIT_DONE)
    return status;

  gboolean done = give_up (uploader, arguments);
  hoist_cli_close_uploader (uploader);
  return done ? HOIST_EXIT_DONE : HOIST_EXIT_UNFINISHED;
}

int
hoist_cli_clear (const HoistArguments *arguments)
{
  int status = arguments->all ? hoist_cli_cancel (arguments) : HOIST_EXIT_DONE;

  if (status == HOIST_EXIT_USAGE)
    return status;

  g_autoptr (HoistUploader) uploader = hoist_cli_open_uploader (arguments);
  hoist_uploader_clear (uploader, HOIST_JOB_COMPLETED);
  hoist_cli_close_uploader (uploader);
  return hoist_cli_gave_notice (uploader) ? HOIST_EXIT_UNFINISHED : status;
}

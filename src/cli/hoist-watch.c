#include "config.h"

#include <glib/gi18n.h>

#include "cli/hoist-questions.h"
#include "cli/hoist-report.h"
#include "cli/hoist-terminal.h"
#include "cli/hoist-watch.h"

#define TICK_MS 250
/* Servers lock an account after a few wrong passwords. */
#define MAX_SIGN_INS 3

typedef struct
{
  HoistUploader *uploader;
  const HoistArguments *arguments;
  gboolean shows_progress;
  gboolean changed;
  char *told; /* the message of the last hold */
  gboolean declined;
  gboolean settled_at_hold;
  gboolean settled_at_end;
  GHashTable *sign_ins; /* server to count */
} Watch;

static gboolean
set_flag (gpointer flag)
{
  *(gboolean *) flag = TRUE;
  return G_SOURCE_CONTINUE;
}

/* Returns whether it was news. */
static gboolean
tell_once (Watch *watch, const HoistHold *hold)
{
  if (g_strcmp0 (watch->told, hold->message) == 0)
    return FALSE;
  hoist_config_set (&watch->told, hold->message);
  hoist_print (stderr, "%s", hold->message);
  return TRUE;
}

/* The three below return whether to go on. A held destination never cuts off one that moves. */
static gboolean
wait_out (Watch *watch, const HoistHold *hold)
{
  guint limit = watch->arguments->give_up_after;
  gint64 now = g_get_monotonic_time ();

  /* Without the status line, the message alone would read like the end. */
  if (!watch->arguments->quiet && tell_once (watch, hold) && !watch->shows_progress)
    hoist_print (stderr, _ ("Waiting. The upload goes on by itself."));
  if (hoist_uploader_is_moving (watch->uploader))
    return TRUE;

  if (limit != HOIST_NEVER_GIVE_UP && now - hold->since >= limit * G_TIME_SPAN_SECOND)
    {
      tell_once (watch, hold);
      hoist_print (stderr,
                   ngettext ("Gave up after %u second without progress.",
                             "Gave up after %u seconds without progress.", limit),
                   limit);
      return FALSE;
    }

  if (watch->shows_progress)
    {
      g_autofree char *time =
        hoist_describe_duration (MAX (hold->next_try - now, 0) / G_TIME_SPAN_SECOND + 1);
      /* Translators: a time, such as 0:15 */
      g_autofree char *status = g_strdup_printf (_ ("Waiting. Trying again in %s"), time);

      hoist_show_status (status);
    }
  return TRUE;
}

static gboolean
may_ask (Watch *watch, const HoistConfig *config, const GError *error)
{
  if (watch->declined)
    return FALSE;
  if (!g_error_matches (error, HOIST_ERROR, HOIST_ERROR_SIGN_IN))
    return TRUE;

  char *server = hoist_config_get_server (config);
  guint count = GPOINTER_TO_UINT (g_hash_table_lookup (watch->sign_ins, server)) + 1;
  g_hash_table_insert (watch->sign_ins, server, GUINT_TO_POINTER (count));
  return count <= MAX_SIGN_INS;
}

static gboolean
ask_user (Watch *watch, const HoistHold *hold)
{
  /* The hold does not outlast a question. */
  g_autoptr (HoistConfig) config = hoist_config_copy (hold->config);
  g_autoptr (GError) error = g_error_copy (hold->error);

  tell_once (watch, hold);
  if (may_ask (watch, config, error) && hoist_ask_to_mend (config, error))
    {
      g_clear_pointer (&watch->told, g_free);
      hoist_uploader_mend (watch->uploader, config);
      return TRUE;
    }

  watch->declined = TRUE;
  if (hoist_uploader_is_moving (watch->uploader))
    return TRUE;
  if (!hoist_is_interrupted ())
    hoist_print_remedy (config, error);
  return FALSE;
}

/* Returns whether it has set about it. Only once for each occasion, since a choice may not settle
 * them all. */
static gboolean
settle_conflicts (Watch *watch, gboolean *settled)
{
  HoistConflictChoice choice = watch->arguments->options.on_conflict;

  if (*settled || choice == HOIST_CONFLICT_FAIL ||
      hoist_uploader_get_totals (watch->uploader).conflicts == 0)
    return FALSE;

  hoist_uploader_resolve_all (watch->uploader, choice);
  *settled = TRUE;
  return TRUE;
}

static gboolean
look (Watch *watch)
{
  const HoistHold *hold = hoist_uploader_get_hold (watch->uploader);

  if (watch->shows_progress && (hold == NULL || hoist_uploader_is_moving (watch->uploader)))
    {
      HoistTotals totals = hoist_uploader_get_totals (watch->uploader);

      hoist_report_progress (&totals);
    }

  /* A destination that is held must not keep the conflicts of another from being settled. */
  if (!hoist_uploader_is_moving (watch->uploader) &&
      settle_conflicts (watch, &watch->settled_at_hold))
    return TRUE;

  if (hold != NULL && hold->kind == HOIST_HOLD_WAITING)
    return wait_out (watch, hold);
  if (hold != NULL && hold->kind == HOIST_HOLD_NEEDS_USER)
    return ask_user (watch, hold);
  return TRUE;
}

gboolean
hoist_watch (HoistUploader *uploader, const HoistArguments *arguments)
{
  Watch watch = {
    .uploader = uploader,
    .arguments = arguments,
    .shows_progress =
      !arguments->quiet && isatty (STDERR_FILENO) && g_strcmp0 (g_getenv ("TERM"), "dumb") != 0,
    .sign_ins = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
  };
  guint tick = g_timeout_add (TICK_MS, set_flag, &watch.changed);

  g_signal_connect_swapped (uploader, "changed", G_CALLBACK (set_flag), &watch.changed);

  for (gboolean going = TRUE; going && !hoist_is_interrupted ();)
    if (!hoist_uploader_is_active (uploader))
      going = settle_conflicts (&watch, &watch.settled_at_end);
    else if (watch.changed)
      {
        watch.changed = FALSE;
        going = look (&watch);
      }
    else
      g_main_context_iteration (NULL, TRUE);

  const HoistHold *hold = hoist_uploader_get_hold (uploader);
  if (hoist_is_interrupted ())
    hoist_print (stderr, _ ("Interrupted."));
  else if (hold != NULL && hold->kind == HOIST_HOLD_STOPPED)
    tell_once (&watch, hold);

  g_signal_handlers_disconnect_by_data (uploader, &watch.changed);
  g_source_remove (tick);
  g_hash_table_unref (watch.sign_ins);
  g_free (watch.told);
  return !hoist_uploader_is_active (uploader);
}

static void
on_notice (HoistUploader *uploader, const char *text, gpointer user_data)
{
  hoist_print (stderr, "%s", text);
  g_object_set_data (G_OBJECT (uploader), "gave-notice", GINT_TO_POINTER (TRUE));
}

gboolean
hoist_cli_gave_notice (HoistUploader *uploader)
{
  return g_object_get_data (G_OBJECT (uploader), "gave-notice") != NULL;
}

HoistUploader *
hoist_cli_open_uploader (const HoistArguments *arguments)
{
  HoistUploader *uploader = hoist_uploader_new (arguments->dry_run);

  g_signal_connect (uploader, "notice", G_CALLBACK (on_notice), NULL);
  hoist_uploader_set_rate_limit (uploader, arguments->rate_limit);
  return uploader;
}

static void
keep_result (GObject *source, GAsyncResult *result, gpointer kept)
{
  *(GAsyncResult **) kept = g_object_ref (result);
}

static GAsyncResult *
run_to_end (HoistUploader *uploader, void (*start) (HoistUploader *, GAsyncReadyCallback, gpointer))
{
  GAsyncResult *result = NULL;

  start (uploader, keep_result, &result);
  while (result == NULL)
    g_main_context_iteration (NULL, TRUE);
  return result;
}

GPtrArray *
hoist_cli_list_drops (HoistUploader *uploader)
{
  g_autoptr (GAsyncResult) result = run_to_end (uploader, hoist_uploader_list_drops_async);

  return hoist_uploader_list_drops_finish (uploader, result, NULL);
}

void
hoist_cli_close_uploader (HoistUploader *uploader)
{
  g_autoptr (GAsyncResult) result = run_to_end (uploader, hoist_uploader_close_async);

  hoist_uploader_close_finish (uploader, result);
}

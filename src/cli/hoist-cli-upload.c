/* The commands that send: upload, resume and retry. */
#include "config.h"

#include <glib/gi18n.h>

#include "cli/hoist-cli.h"
#include "cli/hoist-report.h"
#include "cli/hoist-terminal.h"
#include "cli/hoist-watch.h"
#include "destinations/hoist-try-out.h"
#include "upload/hoist-summary.h"

static void
print_summary (FILE *stream, const HoistTotals *totals, gboolean dry_run, GTimer *timer)
{
  g_autofree char *tally = hoist_summary_dup_tallies (totals->tally, 0, dry_run);
  g_autofree char *time = hoist_describe_duration ((gint64) g_timer_elapsed (timer, NULL));

  if (dry_run)
    hoist_print (stream, _ ("Dry run: %s"), tally);
  else
    /* Translators: counts of files and folders, such as “3 uploaded”, and the time taken */
    hoist_print (stream, _ ("Files and folders: %s (took %s)"), tally, time);
}

/* The advice must not reach further than the list above it: a bare `retry` would also replace
 * what other uploads have in conflict. */
static void
print_how_to_settle (const HoistArguments *arguments)
{
  g_autofree char *ids = g_strjoinv (" ", arguments->operands);
  g_autofree char *retry = g_strchomp (g_strconcat ("hoist-cli retry ", ids, NULL));

  if (arguments->to != NULL)
    hoist_print (stderr, _ ("To settle taken names, run this command again with “--on-conflict "
                            "CHOICE”: skip, replace or keep-both."));
  else
    /* Translators: a command, such as “hoist-cli retry” */
    hoist_print (
      stderr,
      _ ("To settle taken names, run “%s --on-conflict CHOICE” with skip, replace or keep-both."),
      retry);
}

static void
print_next_step (const HoistArguments *arguments, const HoistTotals *totals, gboolean finished)
{
  if (totals->conflicts > 0 && finished && arguments->options.on_conflict == HOIST_CONFLICT_REPLACE)
    hoist_print (stderr, _ ("These names cannot be replaced. Choose skip or keep-both."));
  else if (totals->conflicts > 0)
    print_how_to_settle (arguments);
  if (totals->tally[HOIST_TALLY_FAILED] > totals->conflicts)
    hoist_print (stderr, _ ("To try again, run “hoist-cli retry”."));
  else if (totals->conflicts == 0 || !finished)
    hoist_print (stderr,
                 _ ("To go on, run “hoist-cli resume”. To give up, run “hoist-cli cancel ID” with "
                    "the ID that “hoist-cli status” shows."));
}

static FILE *
get_prose_stream (const HoistArguments *arguments)
{
  return arguments->json ? stderr : stdout;
}

static int
see_through (HoistUploader *uploader, const HoistArguments *arguments)
{
  g_autoptr (GTimer) timer = g_timer_new ();
  gboolean finished = hoist_watch (uploader, arguments);

  /* The journal comes first: whoever reads the output may be slow, or gone. */
  hoist_cli_close_uploader (uploader);
  hoist_report_items (uploader, arguments);

  HoistTotals totals = hoist_uploader_get_totals (uploader);
  gboolean done = finished && totals.queued[HOIST_JOB_READY] + totals.queued[HOIST_JOB_RUNNING] +
                                  totals.queued[HOIST_JOB_FAILED] ==
                                0;
  gboolean found_nothing = done && totals.queued[HOIST_JOB_COMPLETED] == 0;

  /* Counts from a dry run that was cut short would pass for a forecast. */
  if ((found_nothing && hoist_cli_gave_notice (uploader)) || (arguments->dry_run && !finished))
    return HOIST_EXIT_UNFINISHED;

  if (found_nothing && !arguments->quiet)
    hoist_print (get_prose_stream (arguments), _ ("There is nothing to go on with."));
  else if (!arguments->quiet)
    print_summary (get_prose_stream (arguments), &totals, arguments->dry_run, timer);
  if (!done && !arguments->dry_run)
    print_next_step (arguments, &totals, finished);
  return done ? HOIST_EXIT_DONE : HOIST_EXIT_UNFINISHED;
}

static void
print_try_out_folder (FILE *stream, const HoistConfig *config)
{
  g_autofree char *root = hoist_try_out_get_folder ();
  g_autofree char *folder = g_build_filename (root, config->folder, NULL);

  hoist_print (stream, _ ("This is a try-out that stays on this computer, in %s"), folder);
}

int
hoist_cli_upload (const HoistArguments *arguments)
{
  for (char **path = arguments->operands; *path != NULL; path++)
    if (!hoist_cli_check_path (*path))
      return HOIST_EXIT_USAGE;

  g_autoptr (HoistConfig) config = hoist_arguments_get_config (arguments, arguments->to);
  if (config == NULL)
    return HOIST_EXIT_USAGE;

  hoist_catch_interrupts ();
  g_autoptr (HoistUploader) uploader = hoist_cli_open_uploader (arguments);
  hoist_uploader_add (uploader, (const char *const *) arguments->operands, config,
                      &arguments->options);
  int status = see_through (uploader, arguments);

  if (config->kind == HOIST_KIND_TRY_OUT && !arguments->quiet && !arguments->dry_run)
    print_try_out_folder (get_prose_stream (arguments), config);
  return status;
}

static int
resume (const HoistArguments *arguments, HoistResumeFlags flags)
{
  hoist_catch_interrupts ();
  g_autoptr (HoistUploader) uploader = hoist_cli_open_uploader (arguments);
  int status = hoist_cli_check_drops (uploader, arguments);

  if (status != HOIST_EXIT_DONE)
    return status;
  hoist_uploader_resume (uploader, flags, arguments->ids);
  return see_through (uploader, arguments);
}

int
hoist_cli_resume (const HoistArguments *arguments)
{
  return resume (arguments, 0);
}

int
hoist_cli_retry (const HoistArguments *arguments)
{
  return resume (arguments, HOIST_RESUME_RETRY_FAILED);
}

#include "config.h"

#include <glib/gi18n.h>

#include "cli/hoist-report.h"
#include "cli/hoist-terminal.h"
#include "upload/hoist-summary.h"

#define MAX_BAR_WIDTH 30
#define MIN_BAR_WIDTH 5
/* The room that the text beside the bar usually needs. A bar that followed it would jitter. */
#define TEXT_WIDTH 68
#define MAX_NAMED 50
#define MAX_DETAIL_LINES 4

char *
hoist_describe_duration (gint64 seconds)
{
  int minutes = (int) MIN (seconds / 60, G_MAXINT);

  if (minutes >= 60)
    return g_strdup_printf ("%d:%02d:%02d", minutes / 60, minutes % 60, (int) (seconds % 60));
  return g_strdup_printf ("%d:%02d", minutes, (int) (seconds % 60));
}

void
hoist_report_progress (const HoistTotals *totals)
{
  g_autoptr (GString) line = g_string_new (NULL);
  g_autofree char *done = g_format_size (totals->bytes_done);
  g_autofree char *size = g_format_size (totals->bytes);
  g_autofree char *speed = g_format_size ((guint64) totals->bytes_per_second);
  int width = MIN ((int) hoist_terminal_get_width () - TEXT_WIDTH, MAX_BAR_WIDTH);
  double fraction = hoist_summary_get_fraction (totals);

  if (width >= MIN_BAR_WIDTH)
    {
      g_string_append_c (line, '[');
      for (int i = 1; i <= width; i++)
        g_string_append_c (line, i <= fraction * width ? '#' : '-');
      g_string_append (line, "] ");
    }

  g_string_append_printf (line, "%3d%%  ", (int) (fraction * 100));
  /* Translators: files done and in all, bytes done and in all, and bytes a second */
  g_string_append_printf (
    line, ngettext ("%u/%u file  %s/%s  %s/s", "%u/%u files  %s/%s  %s/s", totals->files),
    totals->files_done, totals->files, done, size, speed);
  g_string_append (line, "  ");

  if (totals->scanning)
    g_string_append (line, _ ("scanning"));
  else if (totals->seconds_left >= 0)
    {
      g_autofree char *left = hoist_describe_duration (totals->seconds_left);

      /* Translators: a time, such as 1:05 */
      g_string_append_printf (line, _ ("%s left"), left);
    }
  hoist_show_status (line->str);
}

static void
print_item (FILE *stream, HoistItem *item)
{
  g_autofree char *path = hoist_item_dup_path (item);
  g_autofree char *status = hoist_item_dup_status (item);

  hoist_print (stream, "  %s: %s", path, status != NULL ? status : "");
}

/* What the user asked to skip is only counted. */
static gboolean
is_notable (HoistItem *item, HoistTally tally)
{
  return hoist_item_get_tally (item) == tally &&
         hoist_item_get_result (item) != HOIST_RESULT_SKIPPED_EXCLUDED &&
         (tally != HOIST_TALLY_LEFT || hoist_item_get_state (item) == HOIST_JOB_COMPLETED);
}

/* Returns whether there was one. */
static gboolean
print_detail (FILE *stream, HoistItem *item)
{
  const HoistFailure *failure = hoist_item_get_failure (item);

  if (failure == NULL || failure->detail == NULL)
    return FALSE;

  g_auto (GStrv) lines = g_strsplit (failure->detail, "\n", MAX_DETAIL_LINES + 1);
  for (guint i = 0; i < MAX_DETAIL_LINES && lines[i] != NULL; i++)
    if (*g_strchomp (lines[i]) != '\0')
      hoist_print (stream, "    %s", lines[i]);
  return TRUE;
}

/* Failures tend to share a cause, so only the first detail is shown. */
static void
print_items (HoistUploader *uploader, FILE *stream, HoistTally tally, const char *title, guint max)
{
  guint64 cursor = 0;
  guint count = 0;
  gboolean detailed = FALSE;
  HoistItem *item;

  if (hoist_uploader_get_totals (uploader).tally[tally] == 0)
    return;

  for (; (item = hoist_uploader_next_item (uploader, &cursor)) != NULL; g_object_unref (item))
    if (is_notable (item, tally) && ++count <= max)
      {
        if (count == 1)
          hoist_print (stream, "%s", title);
        print_item (stream, item);
        detailed = detailed || print_detail (stream, item);
      }

  if (count > max)
    hoist_print (stream,
                 ngettext ("  and %u more; --json lists them all",
                           "  and %u more; --json lists them all", count - max),
                 count - max);
}

static void
print_json (HoistUploader *uploader)
{
  guint64 cursor = 0;
  HoistItem *item;

  for (; (item = hoist_uploader_next_item (uploader, &cursor)) != NULL; g_object_unref (item))
    {
      g_autofree char *line = hoist_item_to_json (item);

      puts (line);
    }
}

void
hoist_report_items (HoistUploader *uploader, const HoistArguments *arguments)
{
  hoist_show_status (NULL);
  if (arguments->json)
    print_json (uploader);
  else if (!arguments->quiet)
    {
      if (arguments->dry_run)
        print_items (uploader, stdout, HOIST_TALLY_LEFT, _ ("To upload:"), G_MAXUINT);
      print_items (uploader, stdout, HOIST_TALLY_SKIPPED, _ ("Skipped:"), MAX_NAMED);
    }
  print_items (uploader, stderr, HOIST_TALLY_FAILED, _ ("Failed:"), MAX_NAMED);
}

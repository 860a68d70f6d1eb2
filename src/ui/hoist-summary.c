#include "config.h"

#include <glib/gi18n.h>

#include "ui/hoist-summary.h"

/* What a file costs besides its bytes, so that the bar keeps moving over many small files. */
#define BYTES_FOR_A_REQUEST 32768.0

const char *
hoist_summary_get_title (HoistUploader *uploader)
{
  HoistTotals totals = hoist_uploader_get_totals (uploader);
  const HoistHold *hold = hoist_uploader_get_hold (uploader);
  guint failed = totals.tally[HOIST_TALLY_FAILED];

  if (hoist_uploader_is_active (uploader))
    {
      if (hold != NULL && hold->kind == HOIST_HOLD_PAUSED)
        return _("Paused");

      return hold != NULL && !hoist_uploader_is_moving (uploader) ? _("Waiting") : _("Uploading");
    }

  if (failed > 0 && failed == totals.cancelled)
    return _("Upload Cancelled");

  return failed + totals.tally[HOIST_TALLY_LEFT] > 0 ? _("Upload Incomplete")
                                                     : _("Upload Finished");
}

double
hoist_summary_get_fraction (const HoistTotals *totals)
{
  double done = (double) totals->bytes_done + totals->files_done * BYTES_FOR_A_REQUEST;
  double all = (double) totals->bytes + totals->files * BYTES_FOR_A_REQUEST;

  return all > 0 ? MIN (done / all, 1) : 0;
}

char *
hoist_summary_dup_status (HoistUploader *uploader)
{
  HoistTotals totals = hoist_uploader_get_totals (uploader);

  /* Translators: %s is “Uploading” or “Waiting”. */
  return g_strdup_printf (_("%s, %d%% done"), hoist_summary_get_title (uploader),
                             (int) (hoist_summary_get_fraction (&totals) * 100));
}

static char *
dup_tally (HoistTally tally, guint count)
{
  switch (tally)
    {
    case HOIST_TALLY_UPLOADED:
      return g_strdup_printf (ngettext ("%'u uploaded", "%'u uploaded", count), count);
    case HOIST_TALLY_ALREADY_THERE:
      return g_strdup_printf (ngettext ("%'u already there", "%'u already there", count), count);
    case HOIST_TALLY_SKIPPED:
      return g_strdup_printf (ngettext ("%'u skipped", "%'u skipped", count), count);
    case HOIST_TALLY_FAILED:
      return g_strdup_printf (ngettext ("%'u failed", "%'u failed", count), count);
    default:
      return g_strdup_printf (ngettext ("%'u not sent", "%'u not sent", count), count);
    }
}

char *
hoist_summary_dup_tallies (const HoistTotals *totals)
{
  static const HoistTally order[] = { HOIST_TALLY_UPLOADED, HOIST_TALLY_ALREADY_THERE,
                                      HOIST_TALLY_SKIPPED, HOIST_TALLY_FAILED, HOIST_TALLY_LEFT };
  g_autoptr (GPtrArray) parts = g_ptr_array_new_null_terminated (HOIST_N_TALLIES, g_free, TRUE);

  for (gsize i = 0; i < G_N_ELEMENTS (order); i++)
    if (totals->tally[order[i]] > 0)
      g_ptr_array_add (parts, dup_tally (order[i], totals->tally[order[i]]));

  return g_strjoinv (" · ", (char **) parts->pdata);
}

char *
hoist_summary_dup_outcome (const HoistTotals *totals)
{
  guint missing = totals->tally[HOIST_TALLY_FAILED] + totals->tally[HOIST_TALLY_LEFT];
  g_autofree char *size = g_format_size (totals->bytes);

  if (missing > 0)
    return g_strdup_printf (
      ngettext ("%'u item was not uploaded", "%'u items were not uploaded", missing), missing);

  /* Translators: %s is a size, such as “3.4 MB”. */
  return g_strdup_printf (ngettext ("%'u file, %s", "%'u files, %s", totals->files), totals->files,
                          size);
}

char *
hoist_summary_dup_bytes (goffset done, goffset total)
{
  g_autofree char *done_text = g_format_size (done);
  g_autofree char *total_text = g_format_size (total);

  /* Translators: two sizes, as in “1.2 MB of 3.4 MB”. */
  return g_strdup_printf (_("%s of %s"), done_text, total_text);
}

char *
hoist_summary_dup_time_left (gint64 seconds)
{
  guint exact = CLAMP (seconds, 1, G_MAXINT);
  guint minutes = (exact + 30) / 60;
  guint hours = (minutes + 30) / 60;
  guint days = (hours + 12) / 24;

  if (seconds < 0)
    return g_strdup ("");
  if (exact < 60)
    return g_strdup_printf (ngettext ("%u second left", "%u seconds left", exact), exact);
  if (minutes < 100)
    return g_strdup_printf (ngettext ("%u minute left", "%u minutes left", minutes), minutes);
  if (hours < 48)
    return g_strdup_printf (ngettext ("%u hour left", "%u hours left", hours), hours);

  return g_strdup_printf (ngettext ("%u day left", "%u days left", days), days);
}

#include "config.h"

#include <glib/gi18n.h>

#include "ui/hoist-question.h"
#include "ui/hoist-report.h"

/* Few enough to format between two frames. */
#define LINES_AT_ONCE 200

typedef struct
{
  HoistWindow *window;
  HoistUploader *uploader;
  GOutputStream *stream;
  GString *lines;
  guint64 cursor;
} Report;

/* Takes @error, which may be NULL. */
static void
report_end (Report *report, GError *error)
{
  if (error != NULL)
    {
      g_autofree char *message =
        g_strdup_printf (_ ("The report could not be saved: %s"), error->message);
      g_autoptr (GCancellable) cancelled = g_cancellable_new ();

      /* Closing with a cancelled cancellable keeps the file that was to be replaced. */
      g_cancellable_cancel (cancelled);
      if (report->stream != NULL)
        g_output_stream_close (report->stream, cancelled, NULL);
      hoist_window_warn (report->window, message);
      g_error_free (error);
    }
  else
    hoist_window_tell (report->window, _ ("Report saved"));

  g_object_unref (report->window);
  g_object_unref (report->uploader);
  g_clear_object (&report->stream);
  g_string_free (report->lines, TRUE);
  g_free (report);
  g_application_release (g_application_get_default ());
}

static void
closed (GObject *source, GAsyncResult *result, gpointer report)
{
  GError *error = NULL;

  g_output_stream_close_finish (G_OUTPUT_STREAM (source), result, &error);
  report_end (report, error);
}

static void write_lines (Report *report);

static void
lines_written (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Report *report = user_data;
  GError *error = NULL;

  if (g_output_stream_write_all_finish (report->stream, result, NULL, &error))
    write_lines (report);
  else
    report_end (report, error);
}

static void
write_lines (Report *report)
{
  g_string_truncate (report->lines, 0);

  for (guint i = 0; i < LINES_AT_ONCE; i++)
    {
      g_autoptr (HoistItem) item = hoist_uploader_next_item (report->uploader, &report->cursor);
      g_autofree char *line = NULL;

      if (item == NULL)
        break;

      line = hoist_item_to_json (item);
      g_string_append_printf (report->lines, "%s\n", line);
    }

  if (report->lines->len == 0)
    g_output_stream_close_async (report->stream, G_PRIORITY_LOW, NULL, closed, report);
  else
    g_output_stream_write_all_async (report->stream, report->lines->str, report->lines->len,
                                     G_PRIORITY_LOW, NULL, lines_written, report);
}

static void
opened (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Report *report = user_data;
  GError *error = NULL;

  report->stream = G_OUTPUT_STREAM (g_file_replace_finish (G_FILE (source), result, &error));
  if (report->stream != NULL)
    write_lines (report);
  else
    report_end (report, error);
}

static void
file_chosen (gpointer window, GFile **files, int n_files)
{
  Report *report = g_new0 (Report, 1);

  g_application_hold (g_application_get_default ());
  report->window = g_object_ref (window);
  report->uploader = g_object_ref (hoist_window_get_uploader (window));
  report->lines = g_string_new (NULL);
  g_file_replace_async (files[0], NULL, FALSE, G_FILE_CREATE_NONE, G_PRIORITY_LOW, NULL, opened,
                        report);
}

void
hoist_report_save (HoistWindow *window)
{
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  g_autofree char *name = g_date_time_format (now, "hoist-%F-%H%M.jsonl");
  GtkNativeDialog *chooser = hoist_file_question_new (GTK_WIDGET (window), _ ("Save Report"),
                                                      GTK_FILE_CHOOSER_ACTION_SAVE, file_chosen);

  gtk_file_chooser_set_current_name (GTK_FILE_CHOOSER (chooser), name);
  gtk_native_dialog_show (chooser);
}

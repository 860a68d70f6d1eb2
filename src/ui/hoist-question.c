#include "config.h"

#include <glib/gi18n.h>

#include "ui/hoist-question.h"

/* When libadwaita 1.2 stacks the buttons, the focus falls on the top one, which is the riskiest. */
static void
focus_default (GtkWindow *dialog)
{
  GtkWidget *focus = gtk_window_get_focus (dialog);

  if (focus == NULL || GTK_IS_BUTTON (focus))
    gtk_window_set_focus (dialog, gtk_window_get_default_widget (dialog));
}

static AdwMessageDialog *
new_dialog (GtkWindow *parent, const char *heading, const char *body, const char *way_out)
{
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG (adw_message_dialog_new (parent, heading, body));

  adw_message_dialog_add_response (dialog, "close", way_out);
  adw_message_dialog_set_default_response (dialog, "close");
  g_signal_connect (dialog, "notify::default-widget", G_CALLBACK (focus_default), NULL);

  return dialog;
}

void
hoist_show_message (GtkWindow *parent, const char *heading, const char *body)
{
  gtk_window_present (GTK_WINDOW (new_dialog (parent, heading, body, _ ("_Close"))));
}

AdwMessageDialog *
hoist_question_new (GtkWindow *parent, const char *heading, const char *body, const char *yes)
{
  AdwMessageDialog *dialog = new_dialog (parent, heading, body, _ ("_Cancel"));

  adw_message_dialog_add_response (dialog, "agree", yes);
  adw_message_dialog_set_response_appearance (dialog, "agree", ADW_RESPONSE_DESTRUCTIVE);

  return dialog;
}

void
hoist_ask_to_confirm (GtkWindow *parent,
                      const char *heading,
                      const char *body,
                      const char *yes,
                      GCallback confirmed,
                      gpointer object)
{
  AdwMessageDialog *dialog = hoist_question_new (parent, heading, body, yes);

  g_signal_connect_object (dialog, "response::agree", confirmed, object, G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
chooser_answered (GtkFileChooser *chooser, int response, gpointer user_data)
{
  g_autoptr (GtkWidget) owner = user_data;
  HoistChosenFunc chosen = g_object_get_data (G_OBJECT (chooser), "chosen");
  g_autoptr (GListModel) model = gtk_file_chooser_get_files (chooser);
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = 0; i < g_list_model_get_n_items (model); i++)
    g_ptr_array_add (files, g_list_model_get_item (model, i));

  if (response == GTK_RESPONSE_ACCEPT && files->len > 0 && gtk_widget_get_realized (owner))
    chosen (owner, (GFile **) files->pdata, (int) files->len);

  g_object_unref (chooser);
}

GtkNativeDialog *
hoist_file_question_new (GtkWidget *owner,
                         const char *title,
                         GtkFileChooserAction action,
                         HoistChosenFunc chosen)
{
  GtkNativeDialog *chooser = GTK_NATIVE_DIALOG (gtk_file_chooser_native_new (
    title, GTK_WINDOW (gtk_widget_get_root (owner)), action, NULL, NULL));

  g_object_set_data (G_OBJECT (chooser), "chosen", chosen);
  g_signal_connect (chooser, "response", G_CALLBACK (chooser_answered), g_object_ref (owner));
  gtk_native_dialog_set_modal (chooser, TRUE);

  return chooser;
}

/* An answer for all also meets the rows that a search hides, and those that arrive while it is
 * being thought over. So the heading keeps count. */
static void
present_counting (AdwMessageDialog *dialog,
                  HoistUploader *uploader,
                  void (*count) (AdwMessageDialog *, HoistUploader *))
{
  g_signal_connect_object (uploader, "changed", G_CALLBACK (count), dialog, G_CONNECT_SWAPPED);
  count (dialog, uploader);
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
count_conflicts (AdwMessageDialog *dialog, HoistUploader *uploader)
{
  guint count = hoist_uploader_get_totals (uploader).conflicts;

  adw_message_dialog_format_heading (
    dialog, ngettext ("%'u Name Is Taken", "%'u Names Are Taken", count), count);
}

static void
conflicts_answered (HoistUploader *uploader, const char *response)
{
  if (g_str_equal (response, "skip"))
    hoist_uploader_resolve_all (uploader, HOIST_CONFLICT_SKIP);
  else if (g_str_equal (response, "keep-both"))
    hoist_uploader_resolve_all (uploader, HOIST_CONFLICT_KEEP_BOTH);
  else if (g_str_equal (response, "replace"))
    hoist_uploader_resolve_all (uploader, HOIST_CONFLICT_REPLACE);
}

void
hoist_ask_about_conflicts (GtkWindow *parent, HoistUploader *uploader)
{
  AdwMessageDialog *dialog = new_dialog (
    parent, NULL,
    _ ("The destination holds something else under the same name. Keeping both gives your file a "
       "new name there. Replacing cannot be undone."),
    _ ("_Cancel"));

  adw_message_dialog_add_responses (dialog, "skip", _ ("_Skip All"), "keep-both",
                                    _ ("_Keep Both for All"), "replace", _ ("_Replace All"), NULL);
  adw_message_dialog_set_response_appearance (dialog, "replace", ADW_RESPONSE_DESTRUCTIVE);
  g_signal_connect_object (dialog, "response", G_CALLBACK (conflicts_answered), uploader,
                           G_CONNECT_SWAPPED);
  present_counting (dialog, uploader, count_conflicts);
}

static void
count_failures (AdwMessageDialog *dialog, HoistUploader *uploader)
{
  guint count = hoist_uploader_get_totals (uploader).queued[HOIST_JOB_FAILED];

  adw_message_dialog_format_heading (
    dialog, ngettext ("Discard %'u Failed Upload?", "Discard %'u Failed Uploads?", count), count);
}

static void
discard_failures (HoistUploader *uploader)
{
  hoist_uploader_clear (uploader, HOIST_JOB_FAILED);
}

void
hoist_ask_to_discard (GtkWindow *parent, HoistUploader *uploader)
{
  AdwMessageDialog *dialog =
    hoist_question_new (parent, NULL,
                        _ ("They leave the list without being uploaded, as does anything that "
                           "waits for a failed folder. Your own files are not touched."),
                        _ ("_Discard"));

  g_signal_connect_object (dialog, "response::agree", G_CALLBACK (discard_failures), uploader,
                           G_CONNECT_SWAPPED);
  present_counting (dialog, uploader, count_failures);
}

static void
copy_details (GtkLabel *label)
{
  gdk_clipboard_set_text (gtk_widget_get_clipboard (GTK_WIDGET (label)),
                          gtk_label_get_text (label));
}

void
hoist_show_failure (GtkWindow *parent, HoistItem *item)
{
  const HoistFailure *failure = hoist_item_get_failure (item);
  g_autofree char *path = NULL;
  g_autofree char *raw = NULL;
  g_autofree char *text = NULL;
  AdwMessageDialog *dialog;
  GtkWidget *label;

  if (failure == NULL)
    return;

  path = hoist_item_dup_local_path (item);
  raw = g_strjoin ("\n\n", failure->error->message, path, failure->detail, NULL);
  text = g_utf8_make_valid (raw, -1);
  label = g_object_new (GTK_TYPE_LABEL, "label", text, "selectable", TRUE, "wrap", TRUE,
                        "wrap-mode", PANGO_WRAP_WORD_CHAR, "xalign", 0.0, "yalign", 0.0,
                        "focusable", FALSE, "max-width-chars", 56, NULL);

  dialog = new_dialog (parent, _ ("Details"), NULL, _ ("_Close"));
  adw_message_dialog_set_extra_child (
    dialog, g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", label, "hscrollbar-policy",
                          GTK_POLICY_NEVER, "propagate-natural-width", TRUE, "height-request", 240,
                          "css-classes", (const char *[]){ "card", "details", NULL }, NULL));
  adw_message_dialog_add_response (dialog, "copy", _ ("C_opy"));
  g_signal_connect_object (dialog, "response::copy", G_CALLBACK (copy_details), label,
                           G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
}

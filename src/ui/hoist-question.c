#include "config.h"

#include <glib/gi18n.h>

#include "ui/hoist-dialog.h"
#include "ui/hoist-question.h"

static AdwMessageDialog *
new_dialog (GtkWindow *parent, const char *heading, const char *body, const char *way_out)
{
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG (adw_message_dialog_new (parent, heading, body));

  adw_message_dialog_add_response (dialog, "close", way_out);
  adw_message_dialog_set_default_response (dialog, "close");

  return dialog;
}

void
hoist_ask_to_confirm (GtkWindow *parent,
                      const char *heading,
                      const char *body,
                      const char *verb,
                      GCallback confirmed,
                      gpointer object)
{
  AdwMessageDialog *dialog = hoist_dialog_new_question (parent, heading, verb);

  adw_message_dialog_set_body (dialog, body);
  g_signal_connect_object (dialog, "response::agree", confirmed, object, G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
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
  guint count = hoist_uploader_get_totals (uploader).conflicts;
  g_autofree char *heading =
    g_strdup_printf (ngettext ("%'u Name Is Taken", "%'u Names Are Taken", count), count);
  AdwMessageDialog *dialog = new_dialog (
    parent, heading,
    _ ("The destination holds something else under the same name. Keeping both gives your file a "
       "new name there. Replacing cannot be undone."),
    _ ("_Cancel"));

  adw_message_dialog_add_responses (dialog, "skip", _ ("_Skip All"), "keep-both",
                                    _ ("_Keep Both for All"), "replace", _ ("_Replace All"), NULL);
  adw_message_dialog_set_response_appearance (dialog, "replace", ADW_RESPONSE_DESTRUCTIVE);
  g_signal_connect_object (dialog, "response", G_CALLBACK (conflicts_answered), uploader,
                           G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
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
  raw = g_strjoin ("\n\n", path, failure->error->message, failure->detail, NULL);
  text = g_utf8_make_valid (raw, -1);
  label =
    g_object_new (GTK_TYPE_LABEL, "label", text, "selectable", TRUE, "wrap", TRUE, "wrap-mode",
                  PANGO_WRAP_WORD_CHAR, "xalign", 0.0, "yalign", 0.0, "focusable", FALSE, NULL);

  dialog = new_dialog (parent, _ ("Details"), NULL, _ ("_Close"));
  adw_message_dialog_set_extra_child (
    dialog, g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", label, "hscrollbar-policy",
                          GTK_POLICY_NEVER, "height-request", 200, "css-classes",
                          (const char *[]){ "card", "details", NULL }, NULL));
  adw_message_dialog_add_response (dialog, "copy", _ ("C_opy"));
  g_signal_connect_object (dialog, "response::copy", G_CALLBACK (copy_details), label,
                           G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
}

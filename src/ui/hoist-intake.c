#include "config.h"

#include <glib/gi18n.h>

#include "ui/hoist-intake.h"
#include "ui/hoist-offer.h"

static void
offer_read (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (HoistWindow) window = user_data;
  g_autoptr (GPtrArray) files = hoist_offer_finish (result);
  GtkApplication *application = gtk_window_get_application (GTK_WINDOW (window));
  gboolean chosen = source == NULL;

  if (GDK_IS_DROP (source))
    gdk_drop_finish (GDK_DROP (source), files->len > 0 ? GDK_ACTION_COPY : 0);

  if (application == NULL)
    return;

  if (files->len == 0)
    {
      hoist_window_tell (window, GDK_IS_CLIPBOARD (source)
                                   ? _ ("Copy files or folders first, then paste them here")
                                   : _ ("No files arrived. Try Choose Folder instead."));
      return;
    }

  if (!chosen && hoist_offer_is_portal_view (files->pdata[0]))
    hoist_window_warn (window, _ ("Hoist can read these files only until you log out. For a longer "
                                  "upload, add them with Choose Folder or Choose Files."));

  g_application_open (G_APPLICATION (application), (GFile **) files->pdata, (int) files->len, "");
}

static void
drag_left (GtkDropTargetAsync *target, GdkDrop *drop, GtkWidget *hint)
{
  gtk_widget_set_visible (hint, FALSE);
}

static GdkDragAction
drag_entered (GtkDropTargetAsync *target, GdkDrop *drop, double x, double y, GtkWidget *hint)
{
  gtk_widget_set_visible (hint, TRUE);

  return GDK_ACTION_COPY;
}

static gboolean
dropped (GtkDropTargetAsync *target, GdkDrop *drop, double x, double y, GtkWidget *hint)
{
  gtk_widget_set_visible (hint, FALSE);
  hoist_offer_read_async (drop, offer_read, g_object_ref (gtk_widget_get_root (hint)));

  return TRUE;
}

void
hoist_intake_accept_drops (HoistWindow *window, GtkWidget *hint)
{
  GdkContentFormats *formats = gdk_content_formats_union_deserialize_mime_types (
    gdk_content_formats_new_for_gtype (GDK_TYPE_FILE_LIST));
  /* Never MOVE: a source may then delete the originals, whichever action ends the drop. */
  GtkDropTargetAsync *target = gtk_drop_target_async_new (formats, GDK_ACTION_COPY);

  g_signal_connect_object (target, "drag-enter", G_CALLBACK (drag_entered), hint, 0);
  g_signal_connect_object (target, "drag-leave", G_CALLBACK (drag_left), hint, 0);
  g_signal_connect_object (target, "drop", G_CALLBACK (dropped), hint, 0);
  gtk_widget_add_controller (GTK_WIDGET (window), GTK_EVENT_CONTROLLER (target));
}

void
hoist_intake_paste (HoistWindow *window)
{
  hoist_offer_read_async (gtk_widget_get_clipboard (GTK_WIDGET (window)), offer_read,
                          g_object_ref (window));
}

static void
chooser_answered (GtkFileChooserNative *native, int response, HoistWindow *window)
{
  if (response == GTK_RESPONSE_ACCEPT)
    {
      g_autoptr (GListModel) files = gtk_file_chooser_get_files (GTK_FILE_CHOOSER (native));

      hoist_offer_resolve_async (files, offer_read, g_object_ref (window));
    }

  g_object_unref (native);
}

void
hoist_intake_choose (HoistWindow *window, GtkFileChooserAction action)
{
  const char *title =
    action == GTK_FILE_CHOOSER_ACTION_OPEN ? _ ("Choose Files") : _ ("Choose Folder");
  GtkFileChooserNative *native =
    gtk_file_chooser_native_new (title, GTK_WINDOW (window), action, _ ("_Upload"), NULL);

  gtk_file_chooser_set_select_multiple (GTK_FILE_CHOOSER (native), TRUE);
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (native), TRUE);
  g_signal_connect_object (native, "response", G_CALLBACK (chooser_answered), window, 0);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (native));
}

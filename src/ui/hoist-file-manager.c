#include "ui/hoist-file-manager.h"

static void
open_folder (GFile *folder)
{
  GtkWindow *parent =
    gtk_application_get_active_window (GTK_APPLICATION (g_application_get_default ()));
  g_autofree char *uri = g_file_get_uri (folder);

  if (parent != NULL && gtk_widget_get_mapped (GTK_WIDGET (parent)))
    gtk_show_uri (parent, uri, GDK_CURRENT_TIME);
}

static void
items_shown (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GFile) folder = user_data;
  g_autoptr (GVariant) reply =
    g_dbus_connection_call_finish (G_DBUS_CONNECTION (source), result, NULL);

  if (reply == NULL)
    open_folder (folder);
}

void
hoist_file_manager_reveal (const char *path)
{
  GDBusConnection *bus = g_application_get_dbus_connection (g_application_get_default ());
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFile) folder = g_file_resolve_relative_path (file, "..");
  g_autofree char *uri = g_file_get_uri (file);

  if (bus == NULL)
    open_folder (folder);
  else
    g_dbus_connection_call (bus, "org.freedesktop.FileManager1", "/org/freedesktop/FileManager1",
                            "org.freedesktop.FileManager1", "ShowItems",
                            g_variant_new_parsed ("([%s], '')", uri), NULL, G_DBUS_CALL_FLAGS_NONE,
                            -1, NULL, items_shown, g_steal_pointer (&folder));
}

static void
folder_made (GObject *source, GAsyncResult *result, gpointer user_data)
{
  /* Mostly it exists. If it does not, opening it says so. */
  g_file_make_directory_finish (G_FILE (source), result, NULL);
  open_folder (G_FILE (source));
}

void
hoist_file_manager_open (const char *folder)
{
  g_autoptr (GFile) file = g_file_new_for_path (folder);

  g_file_make_directory_async (file, G_PRIORITY_DEFAULT, NULL, folder_made, NULL);
}

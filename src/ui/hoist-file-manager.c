#include "ui/hoist-file-manager.h"

static void
open_folder (GtkWindow *parent, GFile *folder)
{
  g_autofree char *uri = g_file_get_uri (folder);

  if (gtk_widget_get_mapped (GTK_WIDGET (parent)))
    gtk_show_uri (parent, uri, GDK_CURRENT_TIME);
}

typedef struct
{
  GtkWindow *parent;
  GFile *folder;
} Fallback;

static void
items_shown (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autofree Fallback *fallback = user_data;
  g_autoptr (GtkWindow) parent = fallback->parent;
  g_autoptr (GFile) folder = fallback->folder;
  g_autoptr (GVariant) reply =
    g_dbus_connection_call_finish (G_DBUS_CONNECTION (source), result, NULL);

  if (reply == NULL)
    open_folder (parent, folder);
}

void
hoist_file_manager_reveal (GtkWindow *parent, const char *path)
{
  GDBusConnection *bus = g_application_get_dbus_connection (g_application_get_default ());
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFile) folder = g_file_resolve_relative_path (file, "..");
  g_autofree char *uri = g_file_get_uri (file);
  Fallback *fallback;

  if (bus == NULL)
    {
      open_folder (parent, folder);
      return;
    }

  fallback = g_new (Fallback, 1);
  *fallback = (Fallback){ g_object_ref (parent), g_steal_pointer (&folder) };
  g_dbus_connection_call (bus, "org.freedesktop.FileManager1", "/org/freedesktop/FileManager1",
                          "org.freedesktop.FileManager1", "ShowItems",
                          g_variant_new_parsed ("([%s], '')", uri), NULL, G_DBUS_CALL_FLAGS_NONE,
                          -1, NULL, items_shown, fallback);
}

static void
folder_made (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GtkWindow) parent = user_data;

  /* Mostly it exists. If it does not, opening it says so. */
  g_file_make_directory_finish (G_FILE (source), result, NULL);
  open_folder (parent, G_FILE (source));
}

void
hoist_file_manager_open (GtkWindow *parent, const char *folder)
{
  g_autoptr (GFile) file = g_file_new_for_path (folder);

  g_file_make_directory_async (file, G_PRIORITY_DEFAULT, NULL, folder_made, g_object_ref (parent));
}

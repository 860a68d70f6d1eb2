#include "config.h"

#include <glib/gi18n.h>
#include <libsoup/soup.h>

#include "ui/hoist-dialogs.h"

void
hoist_show_about (GtkWindow *parent)
{
  g_autofree char *versions = g_strdup_printf (
    "Hoist %s\nGLib %u.%u.%u\nGTK %u.%u.%u\nlibadwaita %u.%u.%u\nlibsoup %u.%u.%u\n",
    PACKAGE_VERSION, glib_major_version, glib_minor_version, glib_micro_version,
    gtk_get_major_version (), gtk_get_minor_version (), gtk_get_micro_version (),
    adw_get_major_version (), adw_get_minor_version (), adw_get_micro_version (),
    soup_get_major_version (), soup_get_minor_version (), soup_get_micro_version ());

  adw_show_about_window (parent, "application-name", "Hoist", "application-icon", APP_ID, "version",
                         PACKAGE_VERSION, "developer-name", _ ("The Hoist contributors"),
                         "license-type", GTK_LICENSE_MIT_X11, "debug-info", versions,
                         /* Translators: say who or what made the translation */
                         "translator-credits", _ ("translator-credits"), NULL);
}

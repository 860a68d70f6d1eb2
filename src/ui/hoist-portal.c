#include "config.h"

#include <glib/gi18n.h>

#include "ui/hoist-portal.h"

#define PORTAL "org.freedesktop.portal.Desktop"
#define MAX_STATUS_LENGTH 96

static GDBusConnection *
get_bus (void)
{
  if (g_strcmp0 (g_getenv ("FLATPAK_ID"), APP_ID) != 0)
    return NULL;

  return g_application_get_dbus_connection (g_application_get_default ());
}

static void
call (GDBusConnection *bus, const char *method, GVariant *parameters)
{
  g_dbus_connection_call (bus, PORTAL, "/org/freedesktop/portal/desktop",
                          "org.freedesktop.portal.Background", method, parameters, NULL,
                          G_DBUS_CALL_FLAGS_NONE, -1, NULL, NULL, NULL);
}

/* Other requests, such as the file chooser's, answer with the same signal but without this key. */
static void
responded (GDBusConnection *bus,
           const char *sender,
           const char *path,
           const char *interface,
           const char *signal,
           GVariant *parameters,
           gpointer refused)
{
  g_autoptr (GVariant) results = g_variant_get_child_value (parameters, 1);
  gboolean allowed;

  if (g_variant_lookup (results, "background", "b", &allowed) && !allowed)
    ((GCallback) refused) ();
}

void
hoist_portal_request_background (GCallback refused)
{
  static guint subscription;
  GDBusConnection *bus = get_bus ();

  if (bus == NULL)
    return;

  if (subscription == 0)
    subscription = g_dbus_connection_signal_subscribe (
      bus, PORTAL, "org.freedesktop.portal.Request", "Response", NULL, NULL,
      G_DBUS_SIGNAL_FLAGS_NONE, responded, refused, NULL);

  call (bus, "RequestBackground",
        g_variant_new_parsed ("('', {'reason': <%s>})",
                              _ ("Finish uploads after the window is closed")));
}

void
hoist_portal_set_status (const char *status)
{
  static char *last;
  GDBusConnection *bus = get_bus ();
  g_autofree char *message = NULL;

  if (bus == NULL || g_strcmp0 (status, last) == 0)
    return;

  g_free (last);
  last = g_strdup (status);
  message = g_utf8_substring (status, 0, MIN (g_utf8_strlen (status, -1), MAX_STATUS_LENGTH));
  call (bus, "SetStatus", g_variant_new_parsed ("({'message': <%s>},)", message));
}

#include "config.h"

#include <glib/gi18n.h>

#include "ui/hoist-portal.h"

#define PORTAL "org.freedesktop.portal.Desktop"
#define MAX_STATUS_LENGTH 96

static struct
{
  guint subscription;
  void (*refused) (gpointer object);
  GWeakRef object;
  char *status;
} portal;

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
           gpointer user_data)
{
  g_autoptr (GObject) object = g_weak_ref_get (&portal.object);
  g_autoptr (GVariant) results = g_variant_get_child_value (parameters, 1);
  gboolean allowed;

  if (object != NULL && g_variant_lookup (results, "background", "b", &allowed) && !allowed)
    portal.refused (object);
}

void
hoist_portal_request_background (void (*refused) (gpointer object), gpointer object)
{
  GDBusConnection *bus = get_bus ();

  if (bus == NULL)
    return;

  portal.refused = refused;
  g_weak_ref_set (&portal.object, object);
  if (portal.subscription == 0)
    portal.subscription = g_dbus_connection_signal_subscribe (
      bus, PORTAL, "org.freedesktop.portal.Request", "Response", NULL, NULL,
      G_DBUS_SIGNAL_FLAGS_NONE, responded, NULL, NULL);

  call (bus, "RequestBackground",
        g_variant_new_parsed ("('', {'reason': <%s>})",
                              _ ("Finish uploads after the window is closed")));
}

void
hoist_portal_set_status (const char *status)
{
  GDBusConnection *bus = get_bus ();
  g_autofree char *message = NULL;

  if (bus == NULL || g_strcmp0 (status, portal.status) == 0)
    return;

  g_free (portal.status);
  portal.status = g_strdup (status);
  message = g_utf8_substring (status, 0, MIN (g_utf8_strlen (status, -1), MAX_STATUS_LENGTH));
  call (bus, "SetStatus", g_variant_new_parsed ("({'message': <%s>},)", message));
}

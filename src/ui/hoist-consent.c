#include "config.h"

#include <glib/gi18n.h>

#include "transport/hoist-error.h"
#include "ui/hoist-consent.h"
#include "ui/hoist-question.h"

#define FINGERPRINT_LINE_LENGTH 24 /* eight bytes */

static void
on_agreed (AdwMessageDialog *dialog, const char *response, gpointer owner)
{
  HoistAgreedFunc agreed = g_object_get_data (G_OBJECT (dialog), "agreed");

  agreed (owner, g_object_get_data (G_OBJECT (dialog), "config"));
}

static GtkWidget *
new_fingerprint_label (const char *fingerprint)
{
  g_autofree char *lines = g_strdup (fingerprint);
  GtkWidget *label = NULL;

  for (gsize i = FINGERPRINT_LINE_LENGTH - 1; i < strlen (fingerprint);
       i += FINGERPRINT_LINE_LENGTH)
    lines[i] = '\n';

  label = gtk_label_new (lines);
  gtk_widget_add_css_class (label, "monospace");
  return label;
}

gboolean
hoist_consent_ask (GtkWindow *parent,
                   const HoistConfig *config,
                   const GError *error,
                   HoistAgreedFunc agreed,
                   gpointer owner)
{
  g_autoptr (HoistConfig) consenting = hoist_config_copy (config);
  g_autofree char *server =
    config->url != NULL ? hoist_config_get_server (config) : g_strdup (config->name);
  g_autofree char *body = NULL;
  const char *fingerprint = hoist_error_get_fingerprint (error);
  AdwMessageDialog *dialog = NULL;

  if (g_error_matches (error, HOIST_ERROR, HOIST_ERROR_CERTIFICATE) && fingerprint != NULL)
    {
      gboolean changed = config->pinned_fingerprint != NULL;

      body = g_strdup_printf (
        _ (
          "The identity of %s cannot be verified, so someone may be listening in. Trust it only if "
          "the server’s owner gives you the same SHA-256 fingerprint:"),
        server);
      dialog = hoist_question_new (
        parent, changed ? _ ("Certificate Has Changed") : _ ("Trust This Certificate?"), body,
        _ ("_Trust"));
      adw_message_dialog_set_extra_child (dialog, new_fingerprint_label (fingerprint));
      hoist_config_set (&consenting->pinned_fingerprint, fingerprint);
    }
  else if (g_error_matches (error, HOIST_ERROR, HOIST_ERROR_PLAIN_HTTP))
    {
      body =
        g_strdup_printf (_ ("Anyone on the network could read your password and the files that you "
                            "send to %s. Use an https address if the server has one."),
                         server);
      dialog =
        hoist_question_new (parent, _ ("Connect Without Encryption?"), body, _ ("C_onnect Anyway"));
      consenting->allow_plain_http = TRUE;
    }
  else if (g_error_matches (error, HOIST_ERROR, HOIST_ERROR_MAY_REPLACE))
    {
      body = g_strdup_printf (_ ("“%s” replaces a file when one of the same name arrives, and "
                                 "Hoist cannot check for that first."),
                              config->name);
      dialog = hoist_question_new (parent, _ ("Allow Files to Be Replaced?"), body, _ ("_Allow"));
      consenting->allow_blind_replace = TRUE;
    }
  else
    {
      return FALSE;
    }

  g_object_set_data (G_OBJECT (dialog), "agreed", agreed);
  g_object_set_data_full (G_OBJECT (dialog), "config", g_steal_pointer (&consenting),
                          (GDestroyNotify) hoist_config_free);
  g_signal_connect_object (dialog, "response::agree", G_CALLBACK (on_agreed), owner, 0);
  gtk_window_present (GTK_WINDOW (dialog));
  return TRUE;
}

gboolean
hoist_consent_carry (HoistConfig *config, const HoistConfig *from)
{
  g_autofree char *server = hoist_config_get_server (config);
  g_autofree char *from_server = hoist_config_get_server (from);

  if (!g_str_equal (server, from_server))
    return FALSE;

  hoist_config_set (&config->pinned_fingerprint, from->pinned_fingerprint);
  config->allow_plain_http = from->allow_plain_http;
  config->allow_blind_replace = from->allow_blind_replace;
  return TRUE;
}

#include "config.h"

#include <glib/gi18n.h>
#include <locale.h>

#include "ui/hoist-application.h"
#include "ui/hoist-uninstalled.h"
#include "upload/hoist-uploader.h"

/* So that uploading never keeps the window from drawing. */
#define WORKER_NICENESS 10

int
main (int argc, char **argv)
{
  g_autofree char *translations = hoist_uninstalled_find ("po");
  g_autoptr (HoistApplication) application = NULL;

  hoist_set_up_workers (WORKER_NICENESS);
  setlocale (LC_ALL, "");
  bindtextdomain (GETTEXT_PACKAGE, translations != NULL ? translations : LOCALEDIR);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);
  g_set_application_name ("Hoist");

  application = g_object_new (HOIST_TYPE_APPLICATION, "application-id", APP_ID, "flags",
                              G_APPLICATION_HANDLES_OPEN, NULL);

  return g_application_run (G_APPLICATION (application), argc, argv);
}

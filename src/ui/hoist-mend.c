#include "config.h"

#include <glib/gi18n.h>

#include "ui/hoist-consent.h"
#include "ui/hoist-destination-editor.h"
#include "ui/hoist-destinations.h"
#include "ui/hoist-dialogs.h"

static gboolean
is_mended_by_editing (const HoistHold *hold)
{
  /* An address from the command line is all that identifies its drop, so it cannot change. */
  if (hold->config->id == NULL && g_error_matches (hold->error, HOIST_ERROR, HOIST_ERROR_SETUP))
    return FALSE;

  return hold->config->kind != HOIST_KIND_TRY_OUT && hold->error->domain == HOIST_ERROR &&
         hold->error->code != HOIST_ERROR_QUOTA;
}

const char *
hoist_mend_get_label (const HoistHold *hold)
{
  if (hold->kind == HOIST_HOLD_METERED)
    return _ ("Upload _Anyway");
  if (hold->kind == HOIST_HOLD_STOPPED)
    return _ ("_Retry All");
  if (hold->kind != HOIST_HOLD_NEEDS_USER)
    return _ ("_Try Now");
  if (!is_mended_by_editing (hold))
    return _ ("_Try Again");

  switch (hold->error->code)
    {
    case HOIST_ERROR_SIGN_IN:
      return _ ("_Sign In…");
    case HOIST_ERROR_CERTIFICATE:
    case HOIST_ERROR_PLAIN_HTTP:
    case HOIST_ERROR_MAY_REPLACE:
      return _ ("Re_view…");
    default:
      return _ ("_Edit…");
    }
}

static void
on_consent_stored (gpointer uploader, const HoistSaveResult *result)
{
  /* If it could not be saved, it still holds for this run, and is asked for again in the next. */
  if (result->error != NULL)
    hoist_uploader_mend (uploader, result->config);
}

static void
on_agreed (gpointer uploader, const HoistConfig *config)
{
  const HoistConfig *saved = hoist_destinations_find (config->id);
  g_autoptr (HoistConfig) updated = saved != NULL ? hoist_config_copy (saved) : NULL;

  /* A drop keeps the settings that it was made with, so the saved ones may be newer. */
  if (updated != NULL && hoist_consent_carry (updated, config))
    hoist_destinations_store (updated, on_consent_stored, uploader);
  else
    hoist_uploader_mend (uploader, config);
}

static void
edit (GtkWindow *parent, HoistUploader *uploader, const HoistHold *hold)
{
  const HoistConfig *saved = hoist_destinations_find (hold->config->id);
  HoistDestinationEditor *editor =
    hoist_destination_editor_show (parent, saved != NULL ? saved : hold->config);

  hoist_destination_editor_mend (editor, hold->error, saved != NULL ? NULL : uploader);
}

void
hoist_mend_hold (GtkWindow *parent, HoistUploader *uploader)
{
  const HoistHold *hold = hoist_uploader_get_hold (uploader);

  if (hold == NULL)
    return;

  if (hold->kind == HOIST_HOLD_METERED)
    hoist_uploader_set_avoid_metered (uploader, FALSE);
  else if (hold->kind == HOIST_HOLD_STOPPED)
    hoist_uploader_retry_all (uploader);
  else if (hold->kind != HOIST_HOLD_NEEDS_USER || !is_mended_by_editing (hold))
    hoist_uploader_mend (uploader, NULL);
  else if (!hoist_consent_ask (parent, hold->config, hold->error, on_agreed, uploader))
    edit (parent, uploader, hold);
}

#include "config.h"

#include <glib/gi18n.h>

#include "destinations/hoist-destination.h"
#include "destinations/hoist-s3.h"
#include "destinations/hoist-secret.h"
#include "destinations/hoist-try-out.h"
#include "destinations/hoist-tus.h"
#include "destinations/hoist-webdav.h"

static GType
get_type_for (HoistKind kind)
{
  switch (kind)
    {
    case HOIST_KIND_WEBDAV:
      return HOIST_TYPE_WEBDAV;
    case HOIST_KIND_S3:
      return HOIST_TYPE_S3;
    case HOIST_KIND_TRY_OUT:
      return HOIST_TYPE_TRY_OUT;
    case HOIST_KIND_TUS:
      return HOIST_TYPE_TUS;
    case HOIST_KIND_API:
      return HOIST_TYPE_API;
    default:
      return G_TYPE_INVALID;
    }
}

HoistDestination *
hoist_destination_open (const HoistConfig *config, GCancellable *cancellable, GError **error)
{
  g_autoptr (HoistConfig) filled = hoist_config_copy (config);
  GType type = get_type_for (config->kind);

  if (type == G_TYPE_INVALID)
    {
      g_set_error_literal (error, HOIST_ERROR, HOIST_ERROR_SETUP,
                           _("Hoist cannot upload to this kind of destination."));
      return NULL;
    }

  hoist_secret_fill (filled, cancellable);
  if (type == HOIST_TYPE_WEBDAV)
    return hoist_webdav_open (filled, cancellable, error);
  return hoist_destination_open_type (type, filled, cancellable, error);
}

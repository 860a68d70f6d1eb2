#include "config.h"

#include "destinations/hoist-destination.h"
#include "destinations/hoist-s3.h"
#include "destinations/hoist-secret.h"
#include "destinations/hoist-try-out.h"
#include "destinations/hoist-tus.h"
#include "destinations/hoist-webdav.h"

HoistDestination *
hoist_destination_open (const HoistConfig *config, GCancellable *cancellable, GError **error)
{
  g_autoptr (HoistConfig) filled = hoist_config_copy (config);

  hoist_secret_fill (filled, cancellable);
  switch (config->kind)
    {
    case HOIST_KIND_WEBDAV:
      return hoist_webdav_open (filled, cancellable, error);
    case HOIST_KIND_S3:
      return hoist_destination_open_type (HOIST_TYPE_S3, filled, cancellable, error);
    case HOIST_KIND_TUS:
      return hoist_destination_open_type (HOIST_TYPE_TUS, filled, cancellable, error);
    case HOIST_KIND_API:
      return hoist_destination_open_type (HOIST_TYPE_API, filled, cancellable, error);
    case HOIST_KIND_TRY_OUT:
    default:
      return hoist_destination_open_type (HOIST_TYPE_TRY_OUT, filled, cancellable, error);
    }
}

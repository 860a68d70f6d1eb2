#include "config.h"

#include "destinations/hoist-failure.h"

#include "destinations/hoist-config.h"

void
hoist_reword (GError *error, HoistErrorCode code, const char *message)
{
  error->code = code;
  hoist_config_set (&error->message, message);
}

gpointer
hoist_refuse (GError **error, const char *message)
{
  return HOIST_FAIL_NULL (error, HOIST_ERROR_SETUP, "%s", message);
}

gboolean
hoist_fail_parts_gone (GError **error)
{
  return HOIST_FAIL (error, HOIST_ERROR_PARTS_GONE,
                     _ ("The server no longer has what was sent of this file. Try again."));
}

gboolean
hoist_fail_mismatch (const HoistReply *reply, GError **error)
{
  return hoist_reply_fail (reply, HOIST_ERROR_MISMATCH,
                           _ ("The server stored something other than what was sent. Try again."),
                           error);
}

gboolean
hoist_fail_damaged (const HoistReply *reply, GError **error)
{
  return hoist_reply_fail (reply, HOIST_ERROR_SERVER,
                           _ ("The data was damaged on its way to the server. Try again."), error);
}

gboolean
hoist_check_printable (const char *name, GError **error)
{
  for (const char *byte = name; *byte != '\0'; byte++)
    if (g_ascii_iscntrl (*byte))
      return HOIST_FAIL (
        error, HOIST_ERROR_BAD_NAME,
        _ ("The name holds a line break or another control character (U+%04X), which servers "
           "refuse or change. Rename it."),
        *byte);
  return TRUE;
}

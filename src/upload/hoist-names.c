#include "config.h"

#include "upload/hoist-names.h"

#include <glib/gi18n.h>

#define MAX_COPIES 1000

static char *
number_name (const HoistEntry *entry, guint number)
{
  const char *name = hoist_entry_get_name (entry);
  const char *dot = entry->kind == HOIST_ENTRY_FILE ? strrchr (name, '.') : NULL;

  if (number == 1)
    return g_strdup (name);

  if (dot == NULL || dot == name)
    dot = name + strlen (name);
  else if (dot - name > 4 && g_str_has_prefix (dot - 4, ".tar."))
    dot -= 4;
  return g_strdup_printf ("%.*s (%u)%s", (int) (dot - name), name, number, dot);
}

static gboolean
check_name (HoistLink *link, const HoistTarget *target, GError **error)
{
  if (!g_utf8_validate (target->name, -1, NULL))
    return HOIST_FAIL (error, HOIST_ERROR_BAD_NAME,
                       _ ("The name is not valid UTF-8 text. Rename it, and add it again"));
  if (*target->name == '\0')
    return HOIST_FAIL (error, HOIST_ERROR_BAD_NAME,
                       _ ("The top of the file system has no name. Add the folders inside it"));
  return link->calls->check_name == NULL ||
         link->calls->check_name (link->destination, target, error);
}

static gboolean
try_name (HoistWork *work, const char *name, HoistNameFunc func, gpointer user_data, GError **error)
{
  HoistPlace *place = hoist_place_of (work->link->site, work->entry->parent);
  HoistTarget target = { .folder = hoist_place_get_folder (place), .name = name };
  gboolean stored;

  if (!check_name (work->link, &target, error) || !hoist_place_claim (place, work, name, error))
    return FALSE;

  stored = hoist_place_open (place, work, error);

  target.folder = hoist_place_get_folder (place);
  stored = stored && func (work, place, &target, user_data, error);
  hoist_place_release (place, name);

  if (g_error_matches (*error, HOIST_ERROR, HOIST_ERROR_NOT_FOUND) ||
      (g_error_matches (*error, HOIST_ERROR, HOIST_ERROR_SERVER) && work->attempts == 1))
    hoist_place_close (place); /* the folder may be gone, which nginx tells with a 500 */
  return stored;
}

gboolean
hoist_try_names (HoistWork *work, HoistNameFunc func, gpointer user_data, GError **error)
{
  for (guint number = 1;; number++)
    {
      g_autofree char *name = number_name (work->entry, number);

      if (try_name (work, name, func, user_data, error))
        {
          work->stored_as = number > 1 ? g_steal_pointer (&name) : NULL;
          return TRUE;
        }

      if (work->choice == HOIST_CONFLICT_SKIP && hoist_error_forgive (error, HOIST_ERROR_EXISTS))
        {
          work->result = HOIST_RESULT_SKIPPED_CONFLICT;
          return TRUE;
        }
      if (work->choice != HOIST_CONFLICT_KEEP_BOTH || number == MAX_COPIES ||
          !hoist_error_forgive (error, HOIST_ERROR_EXISTS))
        return FALSE;
    }
}

#include "config.h"

#include "receiver/hoist-rehearsal.h"

#define FIRST_FAILURE 3
#define FAILURE_INTERVAL 7
#define MAX_WAITING 5
#define LEAST_DELAY_MS 700
#define SPACING_MS 120

G_LOCK_DEFINE_STATIC (rehearsal);
static char *waiting[MAX_WAITING];
static guint files_seen;
static gint64 last_reply_ms;

static char **
find_waiting (const char *path)
{
  for (guint i = 0; i < MAX_WAITING; i++)
    if (g_strcmp0 (waiting[i], path) == 0)
      return &waiting[i];
  return NULL;
}

gboolean
hoist_rehearsal_should_fail (const char *path)
{
  char **retried;
  char **vacant = NULL;

  G_LOCK (rehearsal);
  retried = find_waiting (path);
  if (retried != NULL)
    g_clear_pointer (retried, g_free);
  else if (++files_seen % FAILURE_INTERVAL == FIRST_FAILURE)
    vacant = find_waiting (NULL);

  if (vacant != NULL)
    *vacant = g_strdup (path);
  G_UNLOCK (rehearsal);
  return vacant != NULL;
}

guint
hoist_rehearsal_next_delay_ms (void)
{
  gint64 now = g_get_monotonic_time () / 1000;
  guint delay;

  G_LOCK (rehearsal);
  last_reply_ms = MAX (now + LEAST_DELAY_MS, last_reply_ms + SPACING_MS);
  delay = (guint) (last_reply_ms - now);
  G_UNLOCK (rehearsal);
  return delay;
}

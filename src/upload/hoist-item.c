#include "config.h"

#include <glib/gi18n.h>

#include "destinations/hoist-json.h"
#include "upload/hoist-channel.h"
#include "upload/hoist-place.h"

struct _HoistItem
{
  HoistJob parent_instance;
};

G_DEFINE_FINAL_TYPE (HoistItem, hoist_item, HOIST_TYPE_JOB)

static const struct
{
  const char *key;
  const char *text;
} results[] = {
  [HOIST_RESULT_SENT] = { "sent", N_ ("Sent, not checked yet") },
  [HOIST_RESULT_ACCEPTED] = { "accepted", N_ ("Accepted by the server, which tells no more") },
  [HOIST_RESULT_SIZE_CHECKED] = { "size-checked", N_ ("Uploaded, size checked") },
  [HOIST_RESULT_HASH_CHECKED] = { "hash-checked", N_ ("Uploaded, checksum verified") },
  [HOIST_RESULT_FOLDER_MADE] = { "folder-made", N_ ("Folder created") },
  [HOIST_RESULT_FOLDER_FOUND] = { "folder-found", N_ ("Folder already there") },
  [HOIST_RESULT_SAME_HASH] = { "same-hash", N_ ("Already there, same checksum") },
  [HOIST_RESULT_SAME_RECORD] = { "same-record", N_ ("Already there, unchanged since its upload") },
  [HOIST_RESULT_SAME_TIME] = { "same-time", N_ ("Already there, same size and date") },
  [HOIST_RESULT_SAME_BYTES] = { "same-bytes", N_ ("Already there, same contents") },
  [HOIST_RESULT_SKIPPED_LINK] = { "skipped-link", N_ ("Skipped: links are not followed") },
  [HOIST_RESULT_SKIPPED_SPECIAL] = { "skipped-special", N_ ("Skipped: not a file or folder") },
  [HOIST_RESULT_SKIPPED_EXCLUDED] = { "skipped-excluded", N_ ("Skipped: excluded") },
  [HOIST_RESULT_SKIPPED_CONFLICT] = { "skipped-conflict", N_ ("Skipped: the name is taken") },
  [HOIST_RESULT_SKIPPED_NO_FOLDERS] = { "skipped-no-folders",
                                        N_ ("Skipped: this service cannot keep empty folders") },
  [HOIST_RESULT_WOULD_SEND] = { "would-send", N_ ("Would be uploaded") },
  [HOIST_RESULT_WOULD_REPLACE] = { "would-replace", N_ ("Would replace the file on the server") },
};

static void
hoist_item_class_init (HoistItemClass *klass)
{
}

static void
hoist_item_init (HoistItem *self)
{
}

static HoistScheduler *
get_scheduler (HoistItem *self)
{
  return hoist_job_get_scheduler (HOIST_JOB (self));
}

static HoistChannel *
get_channel (HoistItem *self)
{
  return hoist_channel_of (get_scheduler (self));
}

/* A row on screen may outlive the uploader. */
static HoistEntry *
get_entry (HoistItem *self)
{
  static HoistEntry nothing;

  if (get_channel (self) == NULL)
    return &nothing;
  return hoist_scheduler_get_data (get_scheduler (self), hoist_job_get_id (HOIST_JOB (self)));
}

HoistEntryKind
hoist_item_get_kind (HoistItem *self)
{
  return get_entry (self)->kind;
}

HoistJobState
hoist_item_get_state (HoistItem *self)
{
  if (get_channel (self) == NULL)
    return HOIST_JOB_READY;
  return hoist_scheduler_get_state (get_scheduler (self), get_entry (self)->job);
}

HoistResult
hoist_item_get_result (HoistItem *self)
{
  HoistResult result = get_entry (self)->result;

  return result < G_N_ELEMENTS (results) ? result : HOIST_RESULT_NONE;
}

HoistTally
hoist_item_get_tally (HoistItem *self)
{
  return hoist_get_tally (hoist_item_get_state (self), hoist_item_get_result (self));
}

goffset
hoist_item_get_size (HoistItem *self)
{
  return get_entry (self)->size;
}

goffset
hoist_item_get_sent (HoistItem *self)
{
  return get_entry (self)->sent;
}

static char *
dup_shown_path (const HoistEntry *entry)
{
  g_autofree char *path = entry != NULL ? hoist_entry_dup_path (entry) : NULL;

  return g_utf8_make_valid (path != NULL ? path : "", -1);
}

char *
hoist_item_dup_name (HoistItem *self)
{
  const HoistEntry *entry = get_entry (self);

  return g_utf8_make_valid (entry->parent != NULL ? hoist_entry_get_name (entry) : "", -1);
}

char *
hoist_item_dup_path (HoistItem *self)
{
  return dup_shown_path (get_entry (self));
}

char *
hoist_item_dup_folder (HoistItem *self)
{
  return dup_shown_path (get_entry (self)->parent);
}

static char *
describe_wait (HoistItem *self)
{
  HoistScheduler *scheduler = get_scheduler (self);
  const HoistEntry *entry = get_entry (self);
  HoistJobId obstacle = hoist_scheduler_get_obstacle (scheduler, entry->job);
  g_autofree char *folder = NULL;

  if (obstacle != HOIST_NO_JOB)
    {
      folder = dup_shown_path (hoist_scheduler_get_data (scheduler, obstacle));
      return g_strdup_printf (_ ("Waiting for the folder “%s”, which has failed"), folder);
    }
  if (entry->unsettled)
    return g_strdup (_ ("Waiting for the file to stop changing"));
  return entry->attempts > 0 ? g_strdup (_ ("Will be tried again shortly")) : NULL;
}

static char *
describe_result (HoistItem *self)
{
  const HoistConfig *config = hoist_gate_get_config (hoist_channel_get_gate (get_channel (self)));
  const char *text = _ (results[hoist_item_get_result (self)].text);
  HoistTally tally = hoist_item_get_tally (self);
  const char *stored_as = get_entry (self)->stored_as;
  g_autofree char *status =
    /* Translators: the first is a status such as “Uploaded, size checked”, the second a file name
     */
    stored_as != NULL ? g_strdup_printf (_ ("%s, as “%s”"), text, stored_as) : g_strdup (text);

  /* Its rows stay when a real destination is chosen, and must not pass for that one's. */
  if (config->kind == HOIST_KIND_TRY_OUT &&
      (tally == HOIST_TALLY_UPLOADED || tally == HOIST_TALLY_ALREADY_THERE))
    /* Translators: %s is a status such as “Uploaded, size checked” */
    return g_strdup_printf (_ ("Try-out only: %s"), status);
  return g_steal_pointer (&status);
}

char *
hoist_item_dup_status (HoistItem *self)
{
  const HoistFailure *failure = hoist_item_get_failure (self);

  if (failure != NULL)
    return g_strdup (failure->error->message);
  if (get_channel (self) != NULL && hoist_item_get_state (self) == HOIST_JOB_READY)
    return describe_wait (self);
  return hoist_item_get_result (self) != HOIST_RESULT_NONE ? describe_result (self) : NULL;
}

const HoistFailure *
hoist_item_get_failure (HoistItem *self)
{
  if (get_channel (self) == NULL)
    return NULL;
  return hoist_scheduler_get_failure (get_scheduler (self), get_entry (self)->job);
}

gboolean
hoist_item_can_replace (HoistItem *self)
{
  return get_entry (self)->replaceable != HOIST_REPLACE_NEVER;
}

char *
hoist_item_dup_local_path (HoistItem *self)
{
  return hoist_entry_dup_local_path (get_entry (self));
}

char *
hoist_item_dup_url (HoistItem *self)
{
  HoistChannel *channel = get_channel (self);
  HoistLink *link = channel != NULL ? hoist_gate_get_link (hoist_channel_get_gate (channel)) : NULL;
  const HoistEntry *entry = get_entry (self);
  HoistTarget target = { 0 };

  if (link == NULL || link->calls->get_url == NULL ||
      hoist_item_get_tally (self) == HOIST_TALLY_SKIPPED)
    return NULL;

  target.folder = hoist_place_get_folder (hoist_place_of (link->site, entry->parent));
  target.name = hoist_entry_get_remote_name (entry);
  return link->calls->get_url (link->destination, &target);
}

static const char *
name_code (const GError *error)
{
  static const char *const codes[] = {
    [HOIST_ERROR_SERVER] = "server",           [HOIST_ERROR_INTERRUPTED] = "interrupted",
    [HOIST_ERROR_THROTTLED] = "throttled",     [HOIST_ERROR_FORBIDDEN] = "forbidden",
    [HOIST_ERROR_NOT_FOUND] = "not-found",     [HOIST_ERROR_EXISTS] = "exists",
    [HOIST_ERROR_BAD_NAME] = "bad-name",       [HOIST_ERROR_TOO_LARGE] = "too-large",
    [HOIST_ERROR_MISMATCH] = "mismatch",       [HOIST_ERROR_UNREADABLE] = "unreadable",
    [HOIST_ERROR_SOURCE_CHANGED] = "changing",
  };

  if (error->domain != HOIST_ERROR)
    return g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED) ? "cancelled" : "failed";
  return (gsize) error->code < G_N_ELEMENTS (codes) && codes[error->code] != NULL
           ? codes[error->code]
           : "failed";
}

static void
add_text (GString *line, const char *key, const char *text)
{
  g_autofree char *valid = text != NULL ? g_utf8_make_valid (text, -1) : NULL;

  if (valid == NULL)
    return;
  g_string_append_printf (line, "%c\"%s\":", line->len > 0 ? ',' : '{', key);
  hoist_json_append_string (line, valid);
}

char *
hoist_item_to_json (HoistItem *self)
{
  static const char *const kinds[] = { "file", "folder", "other" };
  static const char *const states[] = {
    [HOIST_TALLY_LEFT] = "ready",
    [HOIST_TALLY_UPLOADED] = "completed",
    [HOIST_TALLY_ALREADY_THERE] = "completed",
    [HOIST_TALLY_SKIPPED] = "skipped",
    [HOIST_TALLY_FAILED] = "failed",
  };
  const HoistEntry *entry = get_entry (self);
  const HoistFailure *failure = hoist_item_get_failure (self);
  g_autofree char *path = dup_shown_path (entry);
  GString *line = g_string_new (NULL);

  add_text (line, "path", path);
  add_text (line, "kind", kinds[MIN (entry->kind, HOIST_ENTRY_OTHER)]);
  /* A file whose check was cut off is not done: `resume` will look at it again. */
  add_text (line, "state", entry->booked.unchecked ? "ready" : states[hoist_item_get_tally (self)]);
  g_string_append_printf (line, ",\"size\":%" G_GOFFSET_FORMAT, entry->size);
  add_text (line, "result", results[hoist_item_get_result (self)].key);
  add_text (line, "stored_as", entry->stored_as);
  if (failure != NULL)
    {
      add_text (line, "error", failure->error->message);
      add_text (line, "code", name_code (failure->error));
      add_text (line, "detail", failure->detail);
    }
  return g_string_free (g_string_append_c (line, '}'), FALSE);
}

void
hoist_item_retry (HoistItem *self, HoistConflictChoice choice)
{
  if (get_channel (self) != NULL)
    hoist_channel_retry (get_channel (self), get_entry (self), choice);
}

void
hoist_item_cancel (HoistItem *self)
{
  if (get_channel (self) != NULL)
    hoist_scheduler_cancel (get_scheduler (self), get_entry (self)->job);
}

void
hoist_item_move_to_front (HoistItem *self)
{
  if (get_channel (self) != NULL)
    hoist_scheduler_move_to_front (get_scheduler (self), get_entry (self)->job);
}

#include "config.h"

#include "upload/hoist-uploader.h"

#include <glib/gi18n.h>

#include "upload/hoist-channel.h"
#include "upload/hoist-history.h"

struct _HoistUploader
{
  GObject parent_instance;

  gboolean dry_run;
  HoistJournal *journal;
  HoistLedger ledger;
  GPtrArray *channels;
  GArray *resumed; /* the ids of drops */
  GListStore *queues[HOIST_N_JOB_STATES];
  char *search;

  gboolean active;
  guint n_reading; /* threads that use the journal, other than the channels' */
  guint tick;
  guint review;
  GTask *closing; /* until all threads are out */
  gboolean closed;

  gboolean paused;
  gboolean avoid_metered;
  GNetworkMonitor *network;
  HoistHold hold;
};

G_DEFINE_FINAL_TYPE (HoistUploader, hoist_uploader, G_TYPE_OBJECT)

#define FOR_EACH_CHANNEL(self, channel)                                                            \
  for (HoistChannel *channel = NULL, **next_ = (HoistChannel **) (self)->channels->pdata;          \
       next_ != NULL && (channel = *next_) != NULL; next_++)

static void
hoist_uploader_finalize (GObject *object)
{
  HoistUploader *self = HOIST_UPLOADER (object);

  g_clear_handle_id (&self->tick, g_source_remove);
  g_clear_handle_id (&self->review, g_source_remove);
  for (int state = 0; state < HOIST_N_JOB_STATES; state++)
    g_object_unref (self->queues[state]);
  g_ptr_array_unref (self->channels);
  g_array_unref (self->resumed);
  g_clear_pointer (&self->journal, hoist_journal_free);
  g_free (self->search);

  G_OBJECT_CLASS (hoist_uploader_parent_class)->finalize (object);
}

static void
hoist_uploader_class_init (HoistUploaderClass *klass)
{
  GType type = HOIST_TYPE_UPLOADER;

  G_OBJECT_CLASS (klass)->finalize = hoist_uploader_finalize;
  g_signal_new ("changed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new ("finished", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new ("notice", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                G_TYPE_STRING);
}

static void
hoist_uploader_init (HoistUploader *self)
{
  self->channels = g_ptr_array_new_null_terminated (0, g_object_unref, TRUE);
  self->resumed = g_array_new (FALSE, FALSE, sizeof (gint64));
  for (int state = 0; state < HOIST_N_JOB_STATES; state++)
    self->queues[state] = g_list_store_new (G_TYPE_LIST_MODEL);
  self->ledger.totals.seconds_left = -1;
}

typedef struct
{
  HoistUploader *uploader;
  char *message;
} Notice;

static void
on_notice (HoistUploader *self, const char *message)
{
  g_signal_emit_by_name (self, "notice", message);
}

static gboolean
on_notice_due (gpointer data)
{
  g_autofree Notice *notice = data;

  on_notice (notice->uploader, notice->message);
  g_object_unref (notice->uploader);
  g_free (notice->message);
  return G_SOURCE_REMOVE;
}

static void
post_notice (const char *message, gpointer self)
{
  Notice notice = { g_object_ref (self), g_strdup (message) };

  g_idle_add_full (G_PRIORITY_HIGH, on_notice_due, g_memdup2 (&notice, sizeof notice), NULL);
}

HoistUploader *
hoist_uploader_new (gboolean dry_run)
{
  HoistUploader *self = g_object_new (HOIST_TYPE_UPLOADER, NULL);

  self->dry_run = dry_run;
  self->journal = hoist_journal_new (dry_run, post_notice, self);
  return self;
}

static gboolean
any_channel (HoistUploader *self, gboolean (*test) (HoistChannel *))
{
  FOR_EACH_CHANNEL (self, channel)
    if (test (channel))
      return TRUE;
  return FALSE;
}

static void
update_totals (HoistUploader *self)
{
  goffset sent = 0;

  FOR_EACH_CHANNEL (self, channel)
    sent += hoist_channel_tick (channel);
  self->ledger.totals.scanning = any_channel (self, hoist_channel_is_scanning);
  hoist_ledger_sample (&self->ledger, hoist_uploader_is_moving (self), sent);
}

static gboolean on_tick (gpointer data);

static void
plan_tick (HoistUploader *self)
{
  if (self->tick != 0)
    return;

  self->tick = g_timeout_add (0, on_tick, self);
  g_source_set_ready_time (g_main_context_find_source_by_id (NULL, self->tick),
                           hoist_get_next_beat ());
}

static gboolean
on_tick (gpointer data)
{
  g_autoptr (HoistUploader) self = g_object_ref (data);

  self->tick = 0;
  if (hoist_uploader_is_moving (self))
    plan_tick (self);
  update_totals (self);
  g_signal_emit_by_name (self, "changed");
  return G_SOURCE_REMOVE;
}

static void
close_in_thread (GTask *task, gpointer object, gpointer data, GCancellable *cancellable)
{
  hoist_journal_close (HOIST_UPLOADER (object)->journal);
  g_task_return_boolean (task, TRUE);
}

static gboolean
on_review_due (gpointer data)
{
  g_autoptr (HoistUploader) self = g_object_ref (data);
  g_autoptr (GTask) closing = NULL;
  gboolean was_active = self->active;

  self->review = 0;
  self->active = self->n_reading > 0 || any_channel (self, hoist_channel_is_active);
  if (self->active)
    return G_SOURCE_REMOVE;

  closing = g_steal_pointer (&self->closing);
  if (closing != NULL)
    g_task_run_in_thread (closing, close_in_thread);
  else if (was_active)
    {
      update_totals (self);
      g_signal_emit_by_name (self, "finished");
    }
  return G_SOURCE_REMOVE;
}

static void
become_active (HoistUploader *self)
{
  if (!self->active)
    hoist_ledger_restart (&self->ledger);
  self->active = TRUE;
}

static void
on_changed (HoistUploader *self)
{
  if (any_channel (self, hoist_channel_is_running))
    become_active (self);

  plan_tick (self);
  if (self->review == 0)
    self->review = g_idle_add_full (G_PRIORITY_DEFAULT, on_review_due, self, NULL);
}

void
hoist_uploader_close_async (HoistUploader *self, GAsyncReadyCallback callback, gpointer user_data)
{
  self->closed = TRUE;
  self->closing = g_task_new (self, NULL, callback, user_data);
  g_task_set_source_tag (self->closing, hoist_uploader_close_async);

  FOR_EACH_CHANNEL (self, channel)
    hoist_channel_close (channel);
  on_changed (self);
}

void
hoist_uploader_close_finish (HoistUploader *self, GAsyncResult *result)
{
  g_task_propagate_boolean (G_TASK (result), NULL);
}

static const HoistConfig *
get_config (HoistChannel *channel)
{
  return hoist_gate_get_config (hoist_channel_get_gate (channel));
}

static gboolean
is_metered (HoistUploader *self, HoistChannel *channel)
{
  return self->avoid_metered && get_config (channel)->kind != HOIST_KIND_TRY_OUT &&
         g_network_monitor_get_network_metered (self->network);
}

static void
update_pauses (HoistUploader *self)
{
  FOR_EACH_CHANNEL (self, channel)
    hoist_channel_set_paused (channel, self->paused || is_metered (self, channel));
  on_changed (self);
}

static gboolean
matches_search (gpointer entry, gpointer search)
{
  const char *name = hoist_entry_get_name (entry);
  g_autofree char *folded = NULL;

  if (g_str_is_ascii (name))
    return strcasestr (name, search) != NULL;

  folded = hoist_fold_text (name);
  return strstr (folded, search) != NULL;
}

static void
apply_search (HoistUploader *self, HoistChannel *channel)
{
  hoist_scheduler_set_filter (hoist_channel_get_scheduler (channel),
                              self->search != NULL ? matches_search : NULL, self->search);
}

static gboolean
is_same_site (const HoistConfig *a, const HoistConfig *b)
{
  g_autofree char *first = hoist_site_dup_key (a);
  g_autofree char *second = hoist_site_dup_key (b);

  return g_str_equal (first, second);
}

static HoistChannel *
get_channel (HoistUploader *self, const HoistConfig *config)
{
  HoistChannel *added;

  FOR_EACH_CHANNEL (self, channel)
    if (g_strcmp0 (get_config (channel)->id, config->id) == 0 &&
        is_same_site (get_config (channel), config))
      return channel;

  added = hoist_channel_new (config, self->journal, &self->ledger, self->dry_run);
  g_ptr_array_add (self->channels, added);
  g_signal_connect_object (added, "changed", G_CALLBACK (on_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (added, "notice", G_CALLBACK (on_notice), self, G_CONNECT_SWAPPED);
  apply_search (self, added);
  for (int state = 0; state < HOIST_N_JOB_STATES; state++)
    g_list_store_append (self->queues[state],
                         hoist_scheduler_get_queue (hoist_channel_get_scheduler (added), state));
  return added;
}

static void
add_drop (HoistUploader *self, HoistDrop *drop, gboolean retry_failed)
{
  HoistChannel *channel = get_channel (self, drop->config);

  update_pauses (self);
  hoist_channel_add_drop (channel, drop, retry_failed);
}

void
hoist_uploader_add (HoistUploader *self,
                    const char *const *paths,
                    const HoistConfig *config,
                    const HoistOptions *options)
{
  g_autofree char *current = g_get_current_dir ();
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) absolute = NULL;

  g_return_if_fail (!self->closed);

  for (; *paths != NULL; paths++)
    {
      g_autofree char *path =
        g_build_filename (g_path_is_absolute (*paths) ? "" : current, *paths, NULL);

      /* An empty argument must not stand for the current folder. */
      if (**paths != '\0')
        g_strv_builder_add (builder, path);
    }
  absolute = g_strv_builder_end (builder);
  add_drop (self, hoist_drop_new ((const char *const *) absolute, config, options), FALSE);
}

typedef struct
{
  gboolean finished_too;
  GArray *ids;
} Wanted;

static void
take_in_thread (GTask *task, gpointer object, gpointer data, GCancellable *cancellable)
{
  const Wanted *wanted = data;
  GPtrArray *drops =
    hoist_history_take_drops (HOIST_UPLOADER (object)->journal, wanted->finished_too, wanted->ids);

  g_task_return_pointer (task, drops, (GDestroyNotify) g_ptr_array_unref);
}

static void
on_drops_taken (GObject *object, GAsyncResult *result, gpointer flags)
{
  HoistUploader *self = HOIST_UPLOADER (object);
  g_autoptr (GPtrArray) drops = g_task_propagate_pointer (G_TASK (result), NULL);

  for (guint i = 0; i < drops->len; i++)
    g_array_append_val (self->resumed, ((HoistDrop *) drops->pdata[i])->id);
  while (drops->len > 0 && !self->closed)
    add_drop (self, g_ptr_array_steal_index (drops, 0),
              GPOINTER_TO_INT (flags) & HOIST_RESUME_RETRY_FAILED);
  self->n_reading--;
  on_changed (self);
}

void
hoist_uploader_resume (HoistUploader *self, HoistResumeFlags flags, GArray *ids)
{
  Wanted wanted = { flags & HOIST_RESUME_HISTORY, ids };
  g_autoptr (GTask) task = g_task_new (self, NULL, on_drops_taken, GINT_TO_POINTER (flags));

  self->n_reading++;
  self->active = TRUE;
  g_task_set_source_tag (task, hoist_uploader_resume);
  g_task_set_task_data (task, g_memdup2 (&wanted, sizeof wanted), g_free);
  g_task_run_in_thread (task, take_in_thread);
}

void
hoist_uploader_forget_resumed (HoistUploader *self)
{
  for (guint i = 0; i < self->resumed->len; i++)
    hoist_history_forget_drop (self->journal, g_array_index (self->resumed, gint64, i));
}

GListModel *
hoist_uploader_get_queues (HoistUploader *self, HoistJobState state)
{
  return G_LIST_MODEL (self->queues[state]);
}

void
hoist_uploader_set_search (HoistUploader *self, const char *text)
{
  g_autofree char *previous = self->search;

  self->search = text != NULL && *text != '\0' ? hoist_fold_text (text) : NULL;
  FOR_EACH_CHANNEL (self, channel)
    apply_search (self, channel);
}

HoistItem *
hoist_uploader_next_item (HoistUploader *self, guint64 *cursor)
{
  while (*cursor >> 32 < self->channels->len)
    {
      HoistScheduler *scheduler =
        hoist_channel_get_scheduler (g_ptr_array_index (self->channels, *cursor >> 32));
      HoistJobId id = (HoistJobId)++ * cursor;

      if (id > hoist_scheduler_get_last_id (scheduler))
        *cursor = (*cursor | G_MAXUINT32) + 1;
      else if (!hoist_scheduler_is_forgotten (scheduler, id))
        return HOIST_ITEM (hoist_scheduler_dup_item (scheduler, id));
    }
  return NULL;
}

HoistTotals
hoist_uploader_get_totals (HoistUploader *self)
{
  HoistTotals totals = self->ledger.totals;

  /* Their check will not come now, so the next start looks at them again. */
  if (self->closed)
    {
      totals.tally[HOIST_TALLY_UPLOADED] -= self->ledger.unchecked;
      totals.tally[HOIST_TALLY_LEFT] += self->ledger.unchecked;
    }
  return totals;
}

gboolean
hoist_uploader_is_active (HoistUploader *self)
{
  return self->active;
}

gboolean
hoist_uploader_is_moving (HoistUploader *self)
{
  return any_channel (self, hoist_channel_is_moving);
}

const HoistHold *
hoist_uploader_get_hold (HoistUploader *self)
{
  static const int urgency[] = {
    [HOIST_HOLD_WAITING] = 1,
    [HOIST_HOLD_STOPPED] = 2,
    [HOIST_HOLD_NEEDS_USER] = 3,
    [HOIST_HOLD_METERED] = 4,
  };
  int highest = 0;

  self->hold = (HoistHold){ .kind = HOIST_HOLD_PAUSED, .message = _ ("Paused") };
  if (self->paused)
    return &self->hold;

  FOR_EACH_CHANNEL (self, channel)
    {
      HoistHold hold = { .kind = HOIST_HOLD_METERED,
                         .message = _ ("Paused on a metered connection") };
      gboolean held = (hoist_channel_is_running (channel) && is_metered (self, channel)) ||
                      hoist_channel_get_hold (channel, &hold);

      if (held && urgency[hold.kind] > highest)
        {
          highest = urgency[hold.kind];
          self->hold = hold;
        }
    }
  return highest > 0 ? &self->hold : NULL;
}

void
hoist_uploader_mend (HoistUploader *self, const HoistConfig *config)
{
  g_autoptr (HoistConfig) copy = config != NULL ? hoist_config_copy (config) : NULL;
  g_autofree char *location = config != NULL ? hoist_config_get_location (config) : NULL;

  FOR_EACH_CHANNEL (self, channel)
    {
      const HoistConfig *own = get_config (channel);
      g_autofree char *own_location = hoist_config_get_location (own);

      if (copy == NULL || (own->id != NULL ? g_strcmp0 (own->id, copy->id) == 0
                                           : g_str_equal (own_location, location)))
        hoist_channel_mend (channel, copy);
    }
}

void
hoist_uploader_set_paused (HoistUploader *self, gboolean paused)
{
  self->paused = paused;
  update_pauses (self);
}

void
hoist_uploader_set_avoid_metered (HoistUploader *self, gboolean avoid)
{
  if (avoid && self->network == NULL)
    {
      self->network = g_network_monitor_get_default ();
      g_signal_connect_object (self->network, "notify::network-metered", G_CALLBACK (update_pauses),
                               self, G_CONNECT_SWAPPED);
    }
  self->avoid_metered = avoid;
  update_pauses (self);
}

void
hoist_uploader_set_rate_limit (HoistUploader *self, guint64 bytes_per_second)
{
  hoist_set_rate_limit (bytes_per_second);
}

void
hoist_uploader_set_options (HoistUploader *self, const HoistOptions *options)
{
  FOR_EACH_CHANNEL (self, channel)
    hoist_channel_set_options (channel, options);
}

void
hoist_uploader_retry_all (HoistUploader *self)
{
  FOR_EACH_CHANNEL (self, channel)
    hoist_channel_retry_all (channel);
}

void
hoist_uploader_resolve_all (HoistUploader *self, HoistConflictChoice choice)
{
  /* In a long list it takes a while to reach the first conflict. */
  become_active (self);
  FOR_EACH_CHANNEL (self, channel)
    hoist_channel_resolve_all (channel, choice);
  on_changed (self);
}

void
hoist_uploader_cancel_all (HoistUploader *self)
{
  FOR_EACH_CHANNEL (self, channel)
    hoist_channel_cancel_all (channel);
  hoist_uploader_set_paused (self, FALSE);
}

void
hoist_uploader_clear (HoistUploader *self, HoistJobState state)
{
  FOR_EACH_CHANNEL (self, channel)
    hoist_channel_clear (channel, state);
  if (state == HOIST_JOB_COMPLETED)
    hoist_history_clear_finished (self->journal);
}

static void
list_in_thread (GTask *task, gpointer object, gpointer data, GCancellable *cancellable)
{
  g_task_return_pointer (task, hoist_history_summarize (HOIST_UPLOADER (object)->journal),
                         (GDestroyNotify) g_ptr_array_unref);
}

void
hoist_uploader_list_drops_async (HoistUploader *self,
                                 GAsyncReadyCallback callback,
                                 gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, NULL, callback, user_data);

  g_task_set_source_tag (task, hoist_uploader_list_drops_async);
  g_task_run_in_thread (task, list_in_thread);
}

GPtrArray *
hoist_uploader_list_drops_finish (HoistUploader *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

#include "config.h"

#include "transport/hoist-pool.h"

/* More than ten, because a turn begins with TCP's own handshake. */
#define MAX_CONNECTING 16
/* Routers forget an idle connection without telling either end. */
#define MAX_IDLE_US (30 * G_TIME_SPAN_SECOND)

struct _HoistPool
{
  gboolean use_proxy;
  GMutex mutex;
  GQueue idle; /* the most recently used first */
  GQueue waiters;
  guint connecting;
};

typedef struct
{
  HoistPool *pool;
  GCond woken;
  HoistLane *lane;
  gboolean has_turn;
} Waiter;

HoistPool *
hoist_pool_new (gboolean use_proxy)
{
  HoistPool *self = g_new0 (HoistPool, 1);

  self->use_proxy = use_proxy;
  g_mutex_init (&self->mutex);
  return self;
}

void
hoist_pool_free (HoistPool *self)
{
  hoist_pool_close_idle (self);
  g_mutex_clear (&self->mutex);
  g_free (self);
}

static void
close_idle_since (HoistPool *self, gint64 time)
{
  GSList *closing = NULL;
  HoistLane *lane;

  g_mutex_lock (&self->mutex);
  while ((lane = g_queue_peek_tail (&self->idle)) != NULL && lane->idle_since < time)
    closing = g_slist_prepend (closing, g_queue_pop_tail (&self->idle));
  g_mutex_unlock (&self->mutex);

  g_slist_free_full (closing, (GDestroyNotify) hoist_lane_free);
}

void
hoist_pool_close_idle (HoistPool *self)
{
  close_idle_since (self, G_MAXINT64);
}

/* With the lock held. */
static void
serve_waiters (HoistPool *self)
{
  while (self->waiters.length > 0 && (self->idle.length > 0 || self->connecting < MAX_CONNECTING))
    {
      Waiter *waiter = g_queue_pop_head (&self->waiters);

      waiter->lane = g_queue_pop_head (&self->idle);
      waiter->has_turn = waiter->lane == NULL;
      self->connecting += waiter->has_turn;
      g_cond_signal (&waiter->woken);
    }
}

static void
wake (GCancellable *cancellable, Waiter *waiter)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&waiter->pool->mutex);

  g_cond_signal (&waiter->woken);
}

static void
wait_in_line (HoistPool *self, Waiter *waiter, GCancellable *cancellable)
{
  gulong handler = 0;

  g_cond_init (&waiter->woken);
  if (cancellable != NULL)
    handler = g_cancellable_connect (cancellable, G_CALLBACK (wake), waiter, NULL);

  g_mutex_lock (&self->mutex);
  g_queue_push_tail (&self->waiters, waiter);
  serve_waiters (self);
  while (waiter->lane == NULL && !waiter->has_turn && !g_cancellable_is_cancelled (cancellable))
    g_cond_wait (&waiter->woken, &self->mutex);
  g_queue_remove (&self->waiters, waiter);
  g_mutex_unlock (&self->mutex);

  g_cancellable_disconnect (cancellable, handler);
  g_cond_clear (&waiter->woken);
}

HoistLane *
hoist_pool_take (HoistPool *self, gboolean needs_tls, GCancellable *cancellable, GError **error)
{
  Waiter waiter = { .pool = self };

  close_idle_since (self, g_get_monotonic_time () - MAX_IDLE_US);

  g_mutex_lock (&self->mutex);
  waiter.lane = g_queue_pop_head (&self->idle);
  g_mutex_unlock (&self->mutex);

  if (waiter.lane == NULL && needs_tls)
    wait_in_line (self, &waiter, cancellable);
  if (waiter.lane != NULL ||
      (!waiter.has_turn && g_cancellable_set_error_if_cancelled (cancellable, error)))
    return waiter.lane;

  waiter.lane = hoist_lane_new (self->use_proxy);
  waiter.lane->has_turn = waiter.has_turn;
  return waiter.lane;
}

void
hoist_pool_end_turn (HoistPool *self, HoistLane *lane)
{
  if (!lane->has_turn)
    return;

  lane->has_turn = FALSE;
  g_mutex_lock (&self->mutex);
  self->connecting--;
  serve_waiters (self);
  g_mutex_unlock (&self->mutex);
}

void
hoist_pool_give_back (HoistPool *self, HoistLane *lane)
{
  hoist_pool_end_turn (self, lane);
  if (g_cancellable_is_cancelled (lane->cancellable))
    {
      hoist_lane_free (lane);
      return;
    }

  g_mutex_lock (&self->mutex);
  g_queue_push_head (&self->idle, lane);
  serve_waiters (self);
  g_mutex_unlock (&self->mutex);
}

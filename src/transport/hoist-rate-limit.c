#include "config.h"

#include "transport/hoist-rate-limit.h"

#include "transport/hoist-transport.h"

/* Turns are short, so that each of many connections sends often and none looks dead. */
#define TURNS_A_SECOND 50
/* Time that went unused, by oversleeping or between two files, can be made up to this extent. */
#define CREDIT_US (100 * G_TIME_SPAN_MILLISECOND)
#define NAP_US (50 * G_TIME_SPAN_MILLISECOND)

static _Atomic guint64 limit;
static gint64 booked_until;
G_LOCK_DEFINE_STATIC (booked_until);

void
hoist_set_rate_limit (guint64 bytes_per_second)
{
  G_LOCK (booked_until);
  if (limit != bytes_per_second)
    booked_until = 0;
  limit = bytes_per_second;
  G_UNLOCK (booked_until);
}

/* Returns the time at which @count bytes have been paid for. */
static gint64
book_turn (gsize count, guint64 rate)
{
  gint64 now = g_get_monotonic_time ();
  gint64 due;

  G_LOCK (booked_until);
  due = booked_until == 0 ? now : MAX (booked_until, now - CREDIT_US);
  due += (gint64) (count * (guint64) G_USEC_PER_SEC / rate);
  if (rate == limit)
    booked_until = due;
  G_UNLOCK (booked_until);
  return due;
}

gsize
hoist_rate_limit_take (gsize wanted, GCancellable *cancellable)
{
  for (guint64 rate = limit; rate != 0; rate = limit)
    {
      gsize count = MIN (wanted, rate / TURNS_A_SECOND + 1);
      gint64 due = book_turn (count, rate);

      while (rate == limit)
        {
          gint64 left = due - g_get_monotonic_time ();

          if (g_cancellable_is_cancelled (cancellable))
            return 0;
          if (left <= 0)
            return count;
          g_usleep (MIN (left, NAP_US));
        }
    }
  return wanted;
}

#include "config.h"

#include <glib/gi18n.h>

#include "ui/hoist-background.h"
#include "ui/hoist-portal.h"
#include "upload/hoist-summary.h"

/* Outside GNOME and Flatpak, a notification's buttons work only while its program runs. */
#define WAIT_FOR_RETRY_MS (60 * 1000)

struct _HoistBackground
{
  GObject parent_instance;

  GtkApplication *application;
  HoistUploader *uploader;
  HoistWindow *window; /* weak */
  gboolean holding;
  gboolean has_worked; /* loading the history is a run too, but no news */
  gboolean moving;
  gboolean needs_user;
  guint inhibit_cookie;
};

G_DEFINE_FINAL_TYPE (HoistBackground, hoist_background, G_TYPE_OBJECT)

static gboolean
is_shown (HoistBackground *self)
{
  return self->window != NULL && gtk_widget_get_visible (GTK_WIDGET (self->window));
}

static void
notify_if_unseen (
  HoistBackground *self, const char *id, const char *title, const char *body, gboolean offer_retry)
{
  g_autoptr (GNotification) notification = NULL;

  if (is_shown (self) && gtk_window_is_active (GTK_WINDOW (self->window)))
    return;

  notification = g_notification_new (title);
  g_notification_set_body (notification, body);
  if (offer_retry)
    g_notification_add_button (notification, _ ("Retry"), "app.retry-all");
  g_application_send_notification (G_APPLICATION (self->application), id, notification);
}

static void
set_moving (HoistBackground *self, gboolean moving)
{
  if (moving == self->moving)
    return;

  self->moving = moving;
  if (moving)
    self->inhibit_cookie = gtk_application_inhibit (
      self->application, NULL, GTK_APPLICATION_INHIBIT_SUSPEND, _ ("Uploading files"));
  else if (self->inhibit_cookie != 0)
    gtk_application_uninhibit (self->application, self->inhibit_cookie);
}

static void
set_needs_user (HoistBackground *self, const HoistHold *hold)
{
  gboolean needs_user =
    hold != NULL && (hold->kind == HOIST_HOLD_NEEDS_USER || hold->kind == HOIST_HOLD_METERED);

  if (needs_user && !self->needs_user)
    notify_if_unseen (self, "hold", _ ("Upload on Hold"), hold->message, FALSE);
  else if (!needs_user && self->needs_user)
    g_application_withdraw_notification (G_APPLICATION (self->application), "hold");

  self->needs_user = needs_user;
}

void
hoist_background_update (HoistBackground *self)
{
  gboolean active = hoist_uploader_is_active (self->uploader);
  HoistTotals totals = hoist_uploader_get_totals (self->uploader);

  if (active && !self->holding)
    {
      self->holding = TRUE;
      g_application_hold (G_APPLICATION (self->application));
      g_application_set_inactivity_timeout (G_APPLICATION (self->application), 0);
      g_application_withdraw_notification (G_APPLICATION (self->application), "finished");
    }

  self->has_worked |= totals.files > 0;
  set_moving (self, hoist_uploader_is_moving (self->uploader));
  set_needs_user (self, hoist_uploader_get_hold (self->uploader));

  if (active && !is_shown (self))
    {
      g_autofree char *status = hoist_summary_dup_status (self->uploader);

      hoist_portal_set_status (status);
    }
}

static void
finished (HoistBackground *self)
{
  HoistTotals totals = hoist_uploader_get_totals (self->uploader);
  gboolean failed = totals.tally[HOIST_TALLY_FAILED] > 0;
  g_autofree char *body = hoist_summary_dup_outcome (&totals);

  hoist_background_update (self);
  if (hoist_uploader_is_active (self->uploader))
    return;

  if (self->has_worked)
    notify_if_unseen (self, "finished", hoist_summary_get_title (self->uploader), body, failed);
  self->has_worked = TRUE;

  if (!is_shown (self))
    {
      if (failed)
        g_application_set_inactivity_timeout (G_APPLICATION (self->application), WAIT_FOR_RETRY_MS);
      if (self->window != NULL)
        gtk_window_destroy (GTK_WINDOW (self->window));
    }

  if (self->holding)
    g_application_release (G_APPLICATION (self->application));
  self->holding = FALSE;
}

static void
noticed (HoistBackground *self, const char *message)
{
  if (!is_shown (self))
    notify_if_unseen (self, NULL, g_get_application_name (), message, FALSE);
}

static void
background_refused (void)
{
  GtkWindow *window =
    gtk_application_get_active_window (GTK_APPLICATION (g_application_get_default ()));

  if (window == NULL)
    return;

  gtk_window_present (window);
  hoist_window_warn (HOIST_WINDOW (window),
                     _ ("Hoist may not run in the background. Keep this window open, or "
                        "allow it in the system’s settings."));
}

static gboolean
close_requested (HoistBackground *self)
{
  const HoistHold *hold = hoist_uploader_get_hold (self->uploader);

  g_application_set_inactivity_timeout (G_APPLICATION (self->application), 0);
  if (!hoist_uploader_is_active (self->uploader))
    return GDK_EVENT_PROPAGATE;

  /* Out of sight, a pause would never end. The work is kept for the next start. */
  if (hold != NULL && hold->kind == HOIST_HOLD_PAUSED)
    {
      g_application_quit (G_APPLICATION (self->application));
      return GDK_EVENT_STOP;
    }

  hoist_portal_request_background (background_refused);
  gtk_widget_set_visible (GTK_WIDGET (self->window), FALSE);
  /* A hold that began in plain sight is news now, or the user would wait for nothing. */
  self->needs_user = FALSE;
  hoist_background_update (self);

  return GDK_EVENT_STOP;
}

void
hoist_background_set_window (HoistBackground *self, HoistWindow *window)
{
  g_set_weak_pointer (&self->window, window);
  g_signal_connect_object (window, "close-request", G_CALLBACK (close_requested), self,
                           G_CONNECT_SWAPPED);
}

static void
hoist_background_finalize (GObject *object)
{
  HoistBackground *self = HOIST_BACKGROUND (object);

  set_moving (self, FALSE);
  set_needs_user (self, NULL);
  g_clear_weak_pointer (&self->window);

  G_OBJECT_CLASS (hoist_background_parent_class)->finalize (object);
}

static void
hoist_background_class_init (HoistBackgroundClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = hoist_background_finalize;
}

static void
hoist_background_init (HoistBackground *self)
{
}

HoistBackground *
hoist_background_new (GtkApplication *application, HoistUploader *uploader)
{
  HoistBackground *self = g_object_new (HOIST_TYPE_BACKGROUND, NULL);

  self->application = application;
  self->uploader = uploader;
  g_signal_connect_object (uploader, "changed", G_CALLBACK (hoist_background_update), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (uploader, "finished", G_CALLBACK (finished), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (uploader, "notice", G_CALLBACK (noticed), self, G_CONNECT_SWAPPED);

  return self;
}

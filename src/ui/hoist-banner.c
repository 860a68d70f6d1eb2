#include "config.h"

#include <glib/gi18n.h>

#include "ui/hoist-banner.h"
#include "ui/hoist-dialogs.h"

/* A wait is lifted for each new try. The banner outlasts one that fails at once, or would blink. */
#define LINGER_MS 1000

struct _HoistBanner
{
  AdwBin parent_instance;

  HoistUploader *uploader;
  guint countdown_source;
  gboolean waiting;
  gint64 linger_until;

  GtkRevealer *revealer;
  GtkLabel *message;
  GtkLabel *countdown;
  GtkButton *button;
};

G_DEFINE_FINAL_TYPE (HoistBanner, hoist_banner, ADW_TYPE_BIN)

static void
mend (HoistBanner *self)
{
  hoist_mend_hold (GTK_WINDOW (gtk_widget_get_root (GTK_WIDGET (self))), self->uploader);
}

static void
counted_down (gpointer user_data)
{
  HoistBanner *self = user_data;

  self->countdown_source = 0;
  hoist_banner_update (self);
}

static void
show_countdown (HoistBanner *self, gint64 next_try)
{
  gint64 left_ms = (next_try - g_get_monotonic_time ()) / 1000;
  guint seconds = (left_ms + 999) / 1000;
  g_autofree char *text = NULL;

  if (left_ms <= 0)
    {
      gtk_label_set_label (self->countdown, _ ("Trying again…"));
      return;
    }

  text = g_strdup_printf (
    ngettext ("Trying again in %u second", "Trying again in %u seconds", seconds), seconds);
  gtk_label_set_label (self->countdown, text);
  if (gtk_widget_get_mapped (GTK_WIDGET (self)))
    self->countdown_source = g_timeout_add_once (left_ms % 1000 + 1, counted_down, self);
}

static gboolean
linger (HoistBanner *self, const HoistHold *hold)
{
  gint64 now = g_get_monotonic_time ();

  if (self->waiting)
    self->linger_until = now + LINGER_MS * G_TIME_SPAN_MILLISECOND;
  self->waiting = hold != NULL && hold->kind == HOIST_HOLD_WAITING;

  if (hold != NULL || now >= self->linger_until || !hoist_uploader_is_active (self->uploader))
    return FALSE;

  show_countdown (self, now);
  self->countdown_source = g_timeout_add_once (LINGER_MS, counted_down, self);

  return TRUE;
}

void
hoist_banner_update (HoistBanner *self)
{
  const HoistHold *hold = hoist_uploader_get_hold (self->uploader);
  /* A pause shows in the progress, whose button should stay under the pointer. */
  gboolean shown = hold != NULL && hold->kind != HOIST_HOLD_PAUSED;

  g_clear_handle_id (&self->countdown_source, g_source_remove);
  if (linger (self, hold))
    return;

  gtk_revealer_set_reveal_child (self->revealer, shown);
  gtk_accessible_update_state (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_STATE_HIDDEN, !shown, -1);
  if (!shown)
    return;

  gtk_label_set_label (self->message, hold->message);
  gtk_button_set_label (self->button, hoist_mend_get_label (hold));
  gtk_widget_set_visible (GTK_WIDGET (self->countdown), hold->kind == HOIST_HOLD_WAITING);
  if (hold->kind == HOIST_HOLD_WAITING)
    show_countdown (self, hold->next_try);
}

void
hoist_banner_set_uploader (HoistBanner *self, HoistUploader *uploader)
{
  self->uploader = uploader;
}

static void
hoist_banner_unmap (GtkWidget *widget)
{
  g_clear_handle_id (&HOIST_BANNER (widget)->countdown_source, g_source_remove);

  GTK_WIDGET_CLASS (hoist_banner_parent_class)->unmap (widget);
}

static void
hoist_banner_class_init (HoistBannerClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  widget_class->unmap = hoist_banner_unmap;
  gtk_widget_class_set_template_from_resource (widget_class, "/app/hoist/Hoist/hoist-banner.ui");
  gtk_widget_class_bind_template_child (widget_class, HoistBanner, revealer);
  gtk_widget_class_bind_template_child (widget_class, HoistBanner, message);
  gtk_widget_class_bind_template_child (widget_class, HoistBanner, countdown);
  gtk_widget_class_bind_template_child (widget_class, HoistBanner, button);
  gtk_widget_class_bind_template_callback (widget_class, mend);
}

static void
hoist_banner_init (HoistBanner *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

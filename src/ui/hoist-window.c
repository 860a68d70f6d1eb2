#include "config.h"

#include <glib/gi18n.h>

#include "ui/hoist-banner.h"
#include "ui/hoist-destination-chooser.h"
#include "ui/hoist-destinations.h"
#include "ui/hoist-intake.h"
#include "ui/hoist-progress.h"
#include "ui/hoist-queue-page.h"
#include "ui/hoist-settings.h"
#include "ui/hoist-widgets.h"
#include "ui/hoist-window-actions.h"
#include "ui/hoist-window.h"

#define TOAST_SECONDS 4
#define TOAST_CHARACTERS 32 /* what fits the narrowest window */

struct _HoistWindow
{
  AdwApplicationWindow parent_instance;

  HoistUploader *uploader;
  HoistQueuePage *pages[HOIST_N_JOB_STATES];
  guint update_tick;

  HoistDestinationChooser *chooser;
  GtkSearchBar *search_bar;
  GtkEditable *search_entry;
  HoistBanner *banner;
  AdwToastOverlay *toasts;
  GtkWidget *busy_screen;
  GtkLabel *leads_to;
  GtkWidget *choose_button;
  GtkWidget *try_out_list;
  HoistProgress *progress;
  GtkBox *tabs;
  GtkStack *queues;
  GtkWidget *drop_hint;
};

G_DEFINE_FINAL_TYPE (HoistWindow, hoist_window, ADW_TYPE_APPLICATION_WINDOW)

static void
add_toast (HoistWindow *self, const char *message, guint seconds)
{
  AdwToast *toast;

  /* Work that outlasts the window has nowhere to report to. */
  if (gtk_window_get_application (GTK_WINDOW (self)) == NULL)
    return;

  /* A toast's own title is markup, and does not wrap. */
  toast = adw_toast_new ("");
  adw_toast_set_custom_title (toast, g_object_new (GTK_TYPE_LABEL, "label", message, "wrap", TRUE,
                                                   "wrap-mode", PANGO_WRAP_WORD_CHAR, "xalign", 0.0,
                                                   "max-width-chars", TOAST_CHARACTERS,
                                                   "margin-top", 6, "margin-bottom", 6, NULL));
  adw_toast_set_timeout (toast, seconds);
  adw_toast_set_priority (toast, ADW_TOAST_PRIORITY_HIGH);
  adw_toast_overlay_add_toast (self->toasts, toast);
}

void
hoist_window_tell (HoistWindow *self, const char *message)
{
  add_toast (self, message, TOAST_SECONDS);
}

void
hoist_window_warn (HoistWindow *self, const char *message)
{
  add_toast (self, message, 0);
}

HoistUploader *
hoist_window_get_uploader (HoistWindow *self)
{
  return self->uploader;
}

void
hoist_window_show_queue (HoistWindow *self, HoistJobState queue)
{
  gtk_stack_set_visible_child (self->queues, GTK_WIDGET (self->pages[queue]));
}

static GtkWidget *
get_current_tab (HoistWindow *self)
{
  return hoist_queue_page_get_tab (HOIST_QUEUE_PAGE (gtk_stack_get_visible_child (self->queues)));
}

static void
queue_switched (HoistWindow *self)
{
  if (gtk_widget_get_focus_child (GTK_WIDGET (self->tabs)) != NULL &&
      gtk_widget_get_mapped (GTK_WIDGET (self->queues)))
    gtk_widget_grab_focus (get_current_tab (self));
}

static void
switch_screen (HoistWindow *self, gboolean busy)
{
  gtk_widget_set_visible (self->busy_screen, busy);
  gtk_search_bar_set_search_mode (self->search_bar, FALSE);
  gtk_widget_grab_focus (busy ? get_current_tab (self) : self->choose_button);
}

static gboolean
update (GtkWidget *widget, GdkFrameClock *clock, gpointer user_data)
{
  HoistWindow *self = HOIST_WINDOW (widget);
  HoistTotals totals = hoist_uploader_get_totals (self->uploader);
  gboolean active = hoist_uploader_is_active (self->uploader);
  gboolean searching = *gtk_editable_get_text (self->search_entry) != '\0';
  gboolean busy = hoist_uploader_get_hold (self->uploader) != NULL;

  self->update_tick = 0;
  for (int queue = 0; queue < HOIST_N_JOB_STATES; queue++)
    {
      busy |= totals.queued[queue] > 0;
      hoist_queue_page_update (self->pages[queue], &totals, searching);
    }

  hoist_banner_update (self->banner);
  hoist_progress_update (self->progress);
  if (busy != gtk_widget_get_visible (self->busy_screen))
    switch_screen (self, busy);

  gtk_widget_action_set_enabled (widget, "win.search", busy);
  gtk_widget_action_set_enabled (widget, "win.save-report", busy);
  gtk_widget_action_set_enabled (widget, "win.pause", active);
  gtk_widget_action_set_enabled (widget, "win.cancel-all", active);

  return G_SOURCE_REMOVE;
}

/* Any number of changes cost one update, and none while the window is not being drawn. */
static void
queue_update (HoistWindow *self)
{
  if (self->update_tick == 0 && gtk_widget_get_mapped (GTK_WIDGET (self)))
    self->update_tick = gtk_widget_add_tick_callback (GTK_WIDGET (self), update, NULL, NULL);
}

/* Moves on from a queue that the run has left empty, and from a pause with nothing to hold. */
static void
finished (HoistWindow *self)
{
  HoistTotals totals = hoist_uploader_get_totals (self->uploader);
  GtkWidget *shown = gtk_stack_get_visible_child (self->queues);

  for (int queue = 0; queue < HOIST_N_JOB_STATES; queue++)
    if (shown == GTK_WIDGET (self->pages[queue]) && totals.queued[queue] == 0)
      hoist_window_show_queue (self, totals.queued[HOIST_JOB_FAILED] > 0 ? HOIST_JOB_FAILED
                                                                         : HOIST_JOB_COMPLETED);

  hoist_uploader_set_paused (self->uploader, FALSE);
  queue_update (self);
}

static void
destination_changed (HoistWindow *self)
{
  const HoistConfig *config = hoist_destinations_get_current ();
  gboolean try_out = config != NULL && config->kind == HOIST_KIND_TRY_OUT;
  g_autofree char *text = NULL;
  g_autofree char *markup = NULL;

  gtk_widget_set_visible (self->try_out_list, try_out);

  if (config == NULL)
    text = g_strdup (_ ("First choose a destination at the top of this window"));
  else if (*config->folder != '\0')
    /* Translators: a folder, then the name of a destination. */
    text =
      g_strdup_printf (_ ("They will be uploaded to “%s” on %s"), config->folder, config->name);
  else
    /* Translators: %s is the name of a destination. */
    text = g_strdup_printf (_ ("They will be uploaded to %s"), config->name);

  markup = g_markup_escape_text (text, -1);
  gtk_label_set_label (self->leads_to, markup);
}

static void
search_changed (HoistWindow *self)
{
  hoist_uploader_set_search (self->uploader, gtk_editable_get_text (self->search_entry));
  queue_update (self);
}

static void
choose_destination (GtkWidget *widget, const char *name, GVariant *parameter)
{
  hoist_destination_chooser_popup (HOIST_WINDOW (widget)->chooser);
}

static void
search (GtkWidget *widget, const char *name, GVariant *parameter)
{
  HoistWindow *self = HOIST_WINDOW (widget);

  gtk_search_bar_set_search_mode (self->search_bar, TRUE);
  gtk_widget_grab_focus (GTK_WIDGET (self->search_entry));
}

static void
hoist_window_unmap (GtkWidget *widget)
{
  GSettings *settings = hoist_settings_get ();
  int width;
  int height;

  gtk_window_get_default_size (GTK_WINDOW (widget), &width, &height);
  g_settings_set_int (settings, "window-width", width);
  g_settings_set_int (settings, "window-height", height);
  g_settings_set_boolean (settings, "window-maximized",
                          gtk_window_is_maximized (GTK_WINDOW (widget)));

  GTK_WIDGET_CLASS (hoist_window_parent_class)->unmap (widget);
}

static void
hoist_window_class_init (HoistWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  widget_class->unmap = hoist_window_unmap;

  hoist_window_actions_install (widget_class);
  gtk_widget_class_install_action (widget_class, "win.choose-destination", NULL,
                                   choose_destination);
  gtk_widget_class_install_action (widget_class, "win.search", NULL, search);

  g_type_ensure (HOIST_TYPE_BANNER);
  g_type_ensure (HOIST_TYPE_DESTINATION_CHOOSER);
  g_type_ensure (HOIST_TYPE_PROGRESS);
  gtk_widget_class_set_template_from_resource (widget_class, "/app/hoist/Hoist/hoist-window.ui");
  gtk_widget_class_bind_template_child (widget_class, HoistWindow, chooser);
  gtk_widget_class_bind_template_child (widget_class, HoistWindow, search_bar);
  gtk_widget_class_bind_template_child (widget_class, HoistWindow, search_entry);
  gtk_widget_class_bind_template_child (widget_class, HoistWindow, banner);
  gtk_widget_class_bind_template_child (widget_class, HoistWindow, toasts);
  gtk_widget_class_bind_template_child (widget_class, HoistWindow, busy_screen);
  gtk_widget_class_bind_template_child (widget_class, HoistWindow, leads_to);
  gtk_widget_class_bind_template_child (widget_class, HoistWindow, choose_button);
  gtk_widget_class_bind_template_child (widget_class, HoistWindow, try_out_list);
  gtk_widget_class_bind_template_child (widget_class, HoistWindow, progress);
  gtk_widget_class_bind_template_child (widget_class, HoistWindow, tabs);
  gtk_widget_class_bind_template_child (widget_class, HoistWindow, queues);
  gtk_widget_class_bind_template_child (widget_class, HoistWindow, drop_hint);
  gtk_widget_class_bind_template_callback (widget_class, search_changed);
}

static void
hoist_window_init (HoistWindow *self)
{
  GSettings *settings = hoist_settings_get ();
  g_autoptr (GAction) rehearse = g_settings_create_action (settings, "rehearse");

  gtk_widget_init_template (GTK_WIDGET (self));
  g_action_map_add_action (G_ACTION_MAP (self), rehearse);
  gtk_search_bar_connect_entry (self->search_bar, self->search_entry);
  gtk_window_set_focus (GTK_WINDOW (self), self->choose_button);
  hoist_intake_accept_drops (self, self->drop_hint);
  g_signal_connect (self, "map", G_CALLBACK (queue_update), NULL);

  gtk_window_set_default_size (GTK_WINDOW (self), g_settings_get_int (settings, "window-width"),
                               g_settings_get_int (settings, "window-height"));
  if (g_settings_get_boolean (settings, "window-maximized"))
    gtk_window_maximize (GTK_WINDOW (self));

  g_signal_connect_object (hoist_destinations_get_default (), "changed",
                           G_CALLBACK (destination_changed), self, G_CONNECT_SWAPPED);
  destination_changed (self);
}

static void
add_pages (HoistWindow *self)
{
  g_autoptr (GPropertyAction) action = NULL;

  for (int queue = 0; queue < HOIST_N_JOB_STATES; queue++)
    {
      HoistQueuePage *page = hoist_queue_page_new (self->uploader, queue);

      self->pages[queue] = page;
      gtk_stack_add_named (self->queues, GTK_WIDGET (page), hoist_queue_page_get_id (page));
      gtk_box_append (self->tabs, hoist_queue_page_get_tab (page));
      g_signal_connect_object (hoist_queue_page_get_items (page), "items-changed",
                               G_CALLBACK (queue_update), self, G_CONNECT_SWAPPED);
    }

  hoist_window_show_queue (self, HOIST_JOB_RUNNING);
  g_signal_connect_object (self->queues, "notify::visible-child", G_CALLBACK (queue_switched), self,
                           G_CONNECT_SWAPPED);
  action = g_property_action_new ("queue", self->queues, "visible-child-name");
  g_action_map_add_action (G_ACTION_MAP (self), G_ACTION (action));
}

HoistWindow *
hoist_window_new (GtkApplication *application, HoistUploader *uploader)
{
  HoistWindow *self = g_object_new (HOIST_TYPE_WINDOW, "application", application, NULL);

  self->uploader = uploader;
  add_pages (self);
  hoist_widgets_name_buttons (GTK_WIDGET (self));
  hoist_banner_set_uploader (self->banner, uploader);
  hoist_progress_set_uploader (self->progress, uploader);
  hoist_uploader_set_search (uploader, "");

  g_signal_connect_object (uploader, "changed", G_CALLBACK (queue_update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (uploader, "finished", G_CALLBACK (finished), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (uploader, "notice", G_CALLBACK (hoist_window_warn), self,
                           G_CONNECT_SWAPPED);
  if (!hoist_uploader_is_active (uploader))
    finished (self);

  return self;
}

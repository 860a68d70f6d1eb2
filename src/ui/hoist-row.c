#include "config.h"

#include <glib/gi18n.h>

#include "ui/hoist-file-manager.h"
#include "ui/hoist-question.h"
#include "ui/hoist-row.h"
#include "ui/hoist-widgets.h"
#include "ui/hoist-window.h"
#include "upload/hoist-summary.h"

struct _HoistRow
{
  GtkBox parent_instance;

  HoistJobState queue;
  HoistItem *item;

  GtkImage *icon;
  GtkLabel *name;
  GtkLabel *place;
  GtkLabel *status;
  GtkLabel *cause; /* the status of a failed row, which needs the full width */
  GtkProgressBar *bar;
  GtkWidget *to_front;
  GtkWidget *cancel;
  GtkWidget *copy_url;
  GtkWidget *show_file;
  GtkWidget *details;
  GtkWidget *retry;
  GtkWidget *choices;
  GtkWidget *replace;
};

G_DEFINE_FINAL_TYPE (HoistRow, hoist_row, GTK_TYPE_BOX)

static GIcon *
guess_icon (HoistItem *item, const char *name)
{
  g_autofree char *type = NULL;
  g_autofree char *generic = NULL;
  g_autofree char *symbolic = NULL;

  if (hoist_item_get_kind (item) == HOIST_ENTRY_FOLDER)
    return g_themed_icon_new ("folder-symbolic");

  type = g_content_type_guess (name, NULL, 0, NULL);
  generic = g_content_type_get_generic_icon_name (type);
  symbolic = g_strconcat (generic, "-symbolic", NULL);

  return g_themed_icon_new_from_names ((char *[]){ symbolic, "text-x-generic-symbolic" }, 2);
}

static char *
dup_place (HoistRow *self)
{
  g_autofree char *folder = hoist_item_dup_folder (self->item);
  goffset size = hoist_item_get_size (self->item);
  goffset sent = hoist_item_get_sent (self->item);
  g_autofree char *what = NULL;

  if (hoist_item_get_kind (self->item) != HOIST_ENTRY_FILE)
    return g_steal_pointer (&folder);

  if (self->queue != HOIST_JOB_RUNNING)
    what = g_format_size (size);
  else if (size > 0 && sent == size)
    what = g_strdup (_ ("Waiting for the server"));
  else
    what = hoist_summary_dup_bytes (sent, size);

  return g_strjoin (" · ", what, *folder != '\0' ? folder : NULL, NULL);
}

static void
name_list_item (HoistRow *self, const char *place, const char *status)
{
  GtkWidget *list_item = gtk_widget_get_parent (gtk_widget_get_parent (GTK_WIDGET (self)));
  const char *name = gtk_label_get_label (self->name);
  g_autofree char *spoken = *place != '\0' ? g_strjoin (", ", name, place, status, NULL)
                                           : g_strjoin (", ", name, status, NULL);

  if (list_item != NULL)
    gtk_accessible_update_property (GTK_ACCESSIBLE (list_item), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                    spoken, -1);
}

static void
update (HoistRow *self)
{
  const HoistFailure *failure = hoist_item_get_failure (self->item);
  gboolean conflict = self->queue == HOIST_JOB_FAILED && failure != NULL &&
                      g_error_matches (failure->error, HOIST_ERROR, HOIST_ERROR_EXISTS);
  goffset size = hoist_item_get_size (self->item);
  g_autofree char *place = dup_place (self);
  gboolean has_moved_on = hoist_item_get_state (self->item) != self->queue;
  g_autofree char *status = has_moved_on ? NULL : hoist_item_dup_status (self->item);
  GtkLabel *status_label = self->queue == HOIST_JOB_FAILED ? self->cause : self->status;

  gtk_label_set_label (self->place, place);
  gtk_widget_set_visible (GTK_WIDGET (self->place), *place != '\0');
  gtk_label_set_label (status_label, status != NULL ? status : "");
  gtk_widget_set_visible (GTK_WIDGET (status_label), status != NULL);
  gtk_button_set_has_frame (GTK_BUTTON (self->retry), !conflict);
  gtk_widget_set_visible (self->choices, conflict);
  gtk_widget_set_visible (self->replace, conflict && hoist_item_can_replace (self->item));

  if (self->queue == HOIST_JOB_RUNNING)
    gtk_progress_bar_set_fraction (
      self->bar, size > 0 ? (double) hoist_item_get_sent (self->item) / (double) size : 0);

  if (self->queue == HOIST_JOB_COMPLETED)
    {
      g_autofree char *url = hoist_item_dup_url (self->item);

      gtk_widget_set_visible (self->copy_url, url != NULL);
    }

  /* Progress would make a screen reader start over ten times a second. */
  name_list_item (self, self->queue == HOIST_JOB_RUNNING ? "" : place, status);
}

static void
item_changed (HoistRow *self)
{
  if (hoist_item_get_state (self->item) == self->queue)
    update (self);
}

void
hoist_row_set_item (HoistRow *self, HoistItem *item)
{
  g_autofree char *name = NULL;
  g_autoptr (GIcon) icon = NULL;

  if (item == self->item)
    return;
  if (self->item != NULL)
    g_signal_handlers_disconnect_by_data (self->item, self);

  g_set_object (&self->item, item);
  if (item == NULL)
    return;

  name = hoist_item_dup_name (item);
  icon = guess_icon (item, name);
  gtk_label_set_label (self->name, name);
  if (!g_icon_equal (icon, gtk_image_get_gicon (self->icon)))
    gtk_image_set_from_gicon (self->icon, icon);

  g_signal_connect_swapped (item, "changed", G_CALLBACK (item_changed), self);
  update (self);
}

HoistItem *
hoist_row_get_item (HoistRow *self)
{
  return self->item;
}

static gboolean
query_tooltip (HoistRow *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  g_autofree char *path = self->item != NULL ? hoist_item_dup_path (self->item) : NULL;

  gtk_tooltip_set_text (tooltip, path);

  return path != NULL;
}

static GtkWindow *
get_window (HoistRow *self)
{
  return GTK_WINDOW (gtk_widget_get_root (GTK_WIDGET (self)));
}

/* Each handler checks for an item: assistive tools can press a button whose row has been put away.
 */
static void
move_to_front (HoistRow *self)
{
  if (self->item != NULL)
    hoist_item_move_to_front (self->item);
}

static void
cancel (HoistRow *self)
{
  if (self->item != NULL)
    hoist_item_cancel (self->item);
}

static void
resolve (HoistRow *self, HoistConflictChoice choice)
{
  if (self->item != NULL)
    hoist_item_retry (self->item, choice);
}

static void
retry (HoistRow *self)
{
  resolve (self, HOIST_CONFLICT_FAIL);
}

static void
replace (HoistRow *self)
{
  resolve (self, HOIST_CONFLICT_REPLACE);
}

static void
keep_both (HoistRow *self)
{
  resolve (self, HOIST_CONFLICT_KEEP_BOTH);
}

static void
skip (HoistRow *self)
{
  resolve (self, HOIST_CONFLICT_SKIP);
}

static void
copy_url (HoistRow *self)
{
  g_autofree char *url = self->item != NULL ? hoist_item_dup_url (self->item) : NULL;

  if (url == NULL)
    return;

  gdk_clipboard_set_text (gtk_widget_get_clipboard (GTK_WIDGET (self)), url);
  hoist_window_tell (HOIST_WINDOW (get_window (self)), _ ("URL copied"));
}

static void
show_file (HoistRow *self)
{
  g_autofree char *path = self->item != NULL ? hoist_item_dup_local_path (self->item) : NULL;

  if (path != NULL)
    hoist_file_manager_reveal (path);
}

static void
show_details (HoistRow *self)
{
  if (self->item != NULL)
    hoist_show_failure (get_window (self), self->item);
}

static void
hoist_row_dispose (GObject *object)
{
  hoist_row_set_item (HOIST_ROW (object), NULL);

  G_OBJECT_CLASS (hoist_row_parent_class)->dispose (object);
}

static void
hoist_row_class_init (HoistRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = hoist_row_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, "/app/hoist/Hoist/hoist-row.ui");
  gtk_widget_class_bind_template_child (widget_class, HoistRow, icon);
  gtk_widget_class_bind_template_child (widget_class, HoistRow, name);
  gtk_widget_class_bind_template_child (widget_class, HoistRow, place);
  gtk_widget_class_bind_template_child (widget_class, HoistRow, status);
  gtk_widget_class_bind_template_child (widget_class, HoistRow, cause);
  gtk_widget_class_bind_template_child (widget_class, HoistRow, bar);
  gtk_widget_class_bind_template_child (widget_class, HoistRow, to_front);
  gtk_widget_class_bind_template_child (widget_class, HoistRow, cancel);
  gtk_widget_class_bind_template_child (widget_class, HoistRow, copy_url);
  gtk_widget_class_bind_template_child (widget_class, HoistRow, show_file);
  gtk_widget_class_bind_template_child (widget_class, HoistRow, details);
  gtk_widget_class_bind_template_child (widget_class, HoistRow, retry);
  gtk_widget_class_bind_template_child (widget_class, HoistRow, choices);
  gtk_widget_class_bind_template_child (widget_class, HoistRow, replace);
  gtk_widget_class_bind_template_callback (widget_class, query_tooltip);
  gtk_widget_class_bind_template_callback (widget_class, move_to_front);
  gtk_widget_class_bind_template_callback (widget_class, cancel);
  gtk_widget_class_bind_template_callback (widget_class, retry);
  gtk_widget_class_bind_template_callback (widget_class, replace);
  gtk_widget_class_bind_template_callback (widget_class, keep_both);
  gtk_widget_class_bind_template_callback (widget_class, skip);
  gtk_widget_class_bind_template_callback (widget_class, copy_url);
  gtk_widget_class_bind_template_callback (widget_class, show_file);
  gtk_widget_class_bind_template_callback (widget_class, show_details);
}

static void
hoist_row_init (HoistRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  hoist_widgets_name_buttons (GTK_WIDGET (self));

  /* Three of them have to fit a narrow window in any language. */
  for (GtkWidget *button = gtk_widget_get_first_child (self->choices); button != NULL;
       button = gtk_widget_get_next_sibling (button))
    gtk_label_set_ellipsize (GTK_LABEL (gtk_button_get_child (GTK_BUTTON (button))),
                             PANGO_ELLIPSIZE_END);
}

HoistRow *
hoist_row_new (HoistJobState queue)
{
  HoistRow *self = g_object_new (HOIST_TYPE_ROW, NULL);

  self->queue = queue;
  gtk_widget_set_visible (self->to_front, queue == HOIST_JOB_READY);
  gtk_widget_set_visible (self->cancel, queue == HOIST_JOB_READY || queue == HOIST_JOB_RUNNING);
  gtk_widget_set_visible (GTK_WIDGET (self->bar), queue == HOIST_JOB_RUNNING);
  gtk_widget_set_visible (self->copy_url, queue == HOIST_JOB_COMPLETED);
  gtk_widget_set_visible (self->show_file, queue == HOIST_JOB_COMPLETED);
  gtk_widget_set_visible (self->details, queue == HOIST_JOB_FAILED);
  gtk_widget_set_visible (self->retry, queue == HOIST_JOB_FAILED);

  return self;
}

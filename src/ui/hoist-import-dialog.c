/* Lists what can be imported. The chosen one goes through the editor like any new destination. */
#include "config.h"

#include <glib/gi18n.h>

#include "destinations/hoist-import.h"
#include "ui/hoist-destination-editor.h"
#include "ui/hoist-dialogs.h"
#include "ui/hoist-question.h"
#include "ui/hoist-widgets.h"

#define HOIST_TYPE_IMPORT_DIALOG (hoist_import_dialog_get_type ())
G_DECLARE_FINAL_TYPE (HoistImportDialog, hoist_import_dialog, HOIST, IMPORT_DIALOG, HoistDialog)

struct _HoistImportDialog
{
  HoistDialog parent_instance;

  GtkStack *stack;
  GtkWidget *list_page;
  GtkListBox *list;
  GtkWidget *empty_page;
};

G_DEFINE_FINAL_TYPE (HoistImportDialog, hoist_import_dialog, HOIST_TYPE_DIALOG)

/* Without a path, in the usual places. */
static gpointer
search (gpointer path, GCancellable *cancellable, GError **error)
{
  return path != NULL ? hoist_import_read_rclone (path, error) : hoist_import_find ();
}

static void
on_row_activated (HoistImportDialog *self, GObject *row)
{
  GtkWindow *parent = gtk_window_get_transient_for (GTK_WINDOW (self));
  g_autoptr (HoistConfig) config = hoist_config_copy (g_object_get_data (row, "config"));

  gtk_window_destroy (GTK_WINDOW (self));
  hoist_destination_editor_show (parent, config);
}

static GtkWidget *
new_row (HoistImportDialog *self, HoistImport *import)
{
  g_autofree char *source = g_filename_display_name (import->path);
  GtkWidget *row =
    hoist_widgets_new_link_row (import->name, import->config != NULL ? source : import->problem);

  gtk_list_box_row_set_activatable (GTK_LIST_BOX_ROW (row), import->config != NULL);
  if (import->config != NULL)
    g_object_set_data_full (G_OBJECT (row), "config", hoist_config_copy (import->config),
                            (GDestroyNotify) hoist_config_free);
  g_signal_connect_swapped (row, "activated", G_CALLBACK (on_row_activated), self);
  return row;
}

static int
compare_usability (gconstpointer a, gconstpointer b)
{
  return ((*(HoistImport *const *) a)->config == NULL) -
         ((*(HoistImport *const *) b)->config == NULL);
}

static void
on_searched (gpointer owner, gpointer path, gpointer result, const GError *error)
{
  HoistImportDialog *self = owner;
  g_autoptr (GPtrArray) found = result;
  GtkListBoxRow *old = NULL;

  if (error != NULL)
    {
      hoist_show_message (GTK_WINDOW (self), _ ("Cannot Import From This File"), error->message);
      return;
    }

  while ((old = gtk_list_box_get_row_at_index (self->list, 0)) != NULL)
    gtk_list_box_remove (self->list, GTK_WIDGET (old));
  g_ptr_array_sort (found, compare_usability);
  for (guint i = 0; i < found->len; i++)
    gtk_list_box_append (self->list, new_row (self, g_ptr_array_index (found, i)));

  hoist_widgets_show_page (self->stack, found->len > 0 ? self->list_page : self->empty_page);
  if (found->len > 0)
    gtk_widget_grab_focus (GTK_WIDGET (gtk_list_box_get_row_at_index (self->list, 0)));
}

static void
start_search (gpointer self, const char *path)
{
  static const HoistWork work = { search, on_searched, g_free, (GDestroyNotify) g_ptr_array_unref };

  hoist_dialog_start (self, &work, g_strdup (path));
}

static void
on_file_chosen (gpointer self, GFile **files, int n_files)
{
  start_search (self, g_file_peek_path (files[0]));
}

static void
choose_file (GtkWidget *self)
{
  gtk_native_dialog_show (hoist_file_question_new (self, _ ("Open rclone.conf"),
                                                   GTK_FILE_CHOOSER_ACTION_OPEN, on_file_chosen));
}

void
hoist_show_import (GtkWindow *parent)
{
  GtkWindow *self = g_object_new (HOIST_TYPE_IMPORT_DIALOG, "transient-for", parent, NULL);

  start_search (self, NULL);
  gtk_window_present (self);
}

static void
hoist_import_dialog_class_init (HoistImportDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/app/hoist/Hoist/hoist-import-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, HoistImportDialog, stack);
  gtk_widget_class_bind_template_child (widget_class, HoistImportDialog, list_page);
  gtk_widget_class_bind_template_child (widget_class, HoistImportDialog, list);
  gtk_widget_class_bind_template_child (widget_class, HoistImportDialog, empty_page);
  gtk_widget_class_bind_template_callback (widget_class, choose_file);
}

static void
hoist_import_dialog_init (HoistImportDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

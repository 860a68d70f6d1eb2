#include "config.h"

#include <glib/gi18n.h>

#include "ui/hoist-destination-chooser.h"
#include "ui/hoist-destination-editor.h"
#include "ui/hoist-destinations.h"
#include "ui/hoist-dialogs.h"
#include "ui/hoist-folder-dialog.h"
#include "ui/hoist-question.h"
#include "ui/hoist-widgets.h"

struct _HoistDestinationChooser
{
  AdwBin parent_instance;

  GtkMenuButton *button;
  GtkImage *icon;
  GtkLabel *label;
  GtkLabel *problem;
  GtkBox *menu;
  GtkBox *list;
  GtkWidget *folder_button;
};

G_DEFINE_FINAL_TYPE (HoistDestinationChooser, hoist_destination_chooser, ADW_TYPE_BIN)

static char *
describe_place (const HoistConfig *config)
{
  g_autofree char *location = hoist_config_get_location (config);
  const char *scheme_end = strstr (location, "://");

  if (config->kind == HOIST_KIND_TRY_OUT)
    return g_strdup (_ ("Stays on this computer"));

  return g_build_path ("/", scheme_end != NULL ? scheme_end + strlen ("://") : location,
                       config->folder, NULL);
}

static GtkWidget *
new_choice (const HoistConfig *config, gboolean is_current)
{
  g_autofree char *place = describe_place (config);
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "has-frame", FALSE, "hexpand", TRUE, NULL);
  GtkWidget *grid = g_object_new (GTK_TYPE_GRID, "column-spacing", 10, NULL);
  GtkWidget *check = hoist_widgets_new_decoration ("object-select-symbolic");
  GtkWidget *name_label = hoist_widgets_new_line (config->name);
  GtkWidget *place_label = hoist_widgets_new_line (place);

  gtk_widget_set_opacity (check, is_current ? 1 : 0);
  gtk_label_set_max_width_chars (GTK_LABEL (name_label), 24);
  gtk_widget_add_css_class (name_label, "body");
  gtk_widget_set_css_classes (place_label, (const char *[]){ "caption", "dim-label", NULL });
  gtk_grid_attach (GTK_GRID (grid), check, 0, 0, 1, 2);
  gtk_grid_attach (GTK_GRID (grid), name_label, 1, 0, 1, 1);
  gtk_grid_attach (GTK_GRID (grid), place_label, 1, 1, 1, 1);

  gtk_button_set_child (GTK_BUTTON (button), grid);
  gtk_actionable_set_action_target (GTK_ACTIONABLE (button), "s",
                                    config->id != NULL ? config->id : "");
  gtk_actionable_set_action_name (GTK_ACTIONABLE (button), "chooser.select");
  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  config->name, GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, place, -1);
  gtk_accessible_update_state (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_STATE_SELECTED, is_current,
                               -1);
  return button;
}

static void
add_row (HoistDestinationChooser *self, const HoistConfig *config, const HoistConfig *current)
{
  GtkWidget *row = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);

  gtk_box_append (GTK_BOX (row),
                  new_choice (config, current != NULL && g_strcmp0 (config->id, current->id) == 0));
  if (config->id != NULL)
    {
      g_autofree char *name = g_strdup_printf (_ ("Edit “%s”"), config->name);
      GtkWidget *edit = hoist_widgets_new_icon_button ("emblem-system-symbolic", name);

      gtk_actionable_set_action_target (GTK_ACTIONABLE (edit), "s", config->id);
      gtk_actionable_set_action_name (GTK_ACTIONABLE (edit), "chooser.edit");
      gtk_box_append (GTK_BOX (row), edit);
    }
  gtk_box_append (self->list, row);
}

static void
show_current (HoistDestinationChooser *self, const HoistConfig *current)
{
  gboolean is_remote = current != NULL && current->kind != HOIST_KIND_TRY_OUT;
  g_autofree char *place = current != NULL
                             ? g_build_path ("/", current->name, current->folder, NULL)
                             : g_strdup (_ ("No Destination"));
  g_autofree char *name = g_strdup_printf (_ ("Destination: %s"), place);

  gtk_label_set_text (self->label, place);
  gtk_image_set_from_icon_name (self->icon,
                                is_remote ? "network-server-symbolic" : "drive-harddisk-symbolic");
  gtk_widget_set_visible (self->folder_button, is_remote && current->kind != HOIST_KIND_TUS);

  gtk_accessible_update_property (GTK_ACCESSIBLE (self->button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  current != NULL ? name : place, -1);
}

static void
update (HoistDestinationChooser *self)
{
  const HoistConfig *current = hoist_destinations_get_current ();
  const GPtrArray *saved = hoist_destinations_get_saved ();
  const char *problem = hoist_destinations_get_problem ();
  g_autoptr (HoistConfig) try_out = hoist_config_new (HOIST_KIND_TRY_OUT);
  GtkWidget *old = NULL;

  show_current (self, current);
  gtk_widget_set_visible (GTK_WIDGET (self->problem), problem != NULL);
  if (problem != NULL)
    {
      gtk_label_set_text (self->problem, problem);
      gtk_image_set_from_icon_name (self->icon, "dialog-warning-symbolic");
    }

  while ((old = gtk_widget_get_next_sibling (GTK_WIDGET (self->problem))) != NULL)
    gtk_box_remove (self->list, old);
  for (guint i = 0; i < saved->len; i++)
    add_row (self, g_ptr_array_index (saved, i), current);
  add_row (self, try_out, current);
}

static GtkWidget *
add_command (HoistDestinationChooser *self, const char *title, const char *action)
{
  GtkWidget *label =
    g_object_new (GTK_TYPE_LABEL, "label", title, "use-underline", TRUE, "xalign", 0.0, NULL);
  GtkWidget *button =
    g_object_new (GTK_TYPE_BUTTON, "child", label, "has-frame", FALSE, "action-name", action, NULL);

  gtk_widget_add_css_class (label, "body");
  gtk_accessible_update_relation (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_RELATION_LABELLED_BY,
                                  label, NULL, -1);
  gtk_box_append (self->menu, button);
  return button;
}

/* Returns the window for a dialog to stand over. */
static GtkWindow *
close_popover (GtkWidget *widget)
{
  gtk_menu_button_popdown (HOIST_DESTINATION_CHOOSER (widget)->button);
  return GTK_WINDOW (gtk_widget_get_root (widget));
}

static void
select_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  g_autofree char *id = g_variant_dup_string (parameter, NULL);

  close_popover (widget);
  hoist_destinations_set_current (id);
}

static void
edit_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  const HoistConfig *config = hoist_destinations_find (g_variant_get_string (parameter, NULL));

  hoist_destination_editor_show (close_popover (widget), config);
}

static void
on_folder_stored (gpointer owner, const HoistSaveResult *result)
{
  if (result->error != NULL)
    hoist_show_message (GTK_WINDOW (gtk_widget_get_root (owner)), _ ("Cannot Change Folder"),
                        result->error->message);
}

static void
on_folder_chosen (HoistDestinationChooser *self, const HoistConfig *config)
{
  hoist_destinations_store (config, on_folder_stored, self);
}

static void
folder_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  hoist_folder_dialog_show (close_popover (widget), hoist_destinations_get_current (),
                            G_CALLBACK (on_folder_chosen), widget);
}

static void
add_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  hoist_destination_editor_show (close_popover (widget), NULL);
}

static void
import_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  hoist_show_import (close_popover (widget));
}

void
hoist_destination_chooser_popup (HoistDestinationChooser *self)
{
  gtk_menu_button_popup (self->button);
}

static void
hoist_destination_chooser_class_init (HoistDestinationChooserClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_install_action (widget_class, "chooser.select", "s", select_action);
  gtk_widget_class_install_action (widget_class, "chooser.edit", "s", edit_action);
  gtk_widget_class_install_action (widget_class, "chooser.folder", NULL, folder_action);
  gtk_widget_class_install_action (widget_class, "chooser.add", NULL, add_action);
  gtk_widget_class_install_action (widget_class, "chooser.import", NULL, import_action);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/app/hoist/Hoist/hoist-destination-chooser.ui");
  gtk_widget_class_bind_template_child (widget_class, HoistDestinationChooser, button);
  gtk_widget_class_bind_template_child (widget_class, HoistDestinationChooser, icon);
  gtk_widget_class_bind_template_child (widget_class, HoistDestinationChooser, label);
  gtk_widget_class_bind_template_child (widget_class, HoistDestinationChooser, problem);
  gtk_widget_class_bind_template_child (widget_class, HoistDestinationChooser, list);
  gtk_widget_class_bind_template_child (widget_class, HoistDestinationChooser, menu);
}

static void
hoist_destination_chooser_init (HoistDestinationChooser *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->folder_button = add_command (self, _ ("Choose _Folder on Server…"), "chooser.folder");
  add_command (self, _ ("_Add Destination…"), "chooser.add");
  add_command (self, _ ("_Import From rclone or AWS…"), "chooser.import");

  g_signal_connect_object (hoist_destinations_get_default (), "changed", G_CALLBACK (update), self,
                           G_CONNECT_SWAPPED);
  update (self);
}

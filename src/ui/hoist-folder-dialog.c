#include "config.h"

#include <glib/gi18n.h>

#include "destinations/hoist-address.h"
#include "ui/hoist-folder-dialog.h"
#include "ui/hoist-question.h"
#include "ui/hoist-widgets.h"
#include "upload/hoist-browse.h"

struct _HoistFolderDialog
{
  HoistDialog parent_instance;

  GtkLabel *path_label;
  GtkStack *stack;
  GtkWidget *spinner;
  GtkWidget *list_page;
  GtkWidget *list;
  GtkNoSelection *selection;
  GtkWidget *empty_page;
  GtkWidget *error_page;

  HoistConfig *config; /* its folder is the one that is shown */
  HoistDestination *destination;
};

G_DEFINE_FINAL_TYPE (HoistFolderDialog, hoist_folder_dialog, HOIST_TYPE_DIALOG)

static guint chosen_signal;

static void reload (HoistFolderDialog *self);

static void
show_page (HoistFolderDialog *self, GtkWidget *page)
{
  GtkWidget *widget = GTK_WIDGET (self);
  gboolean listed = page == self->list_page || page == self->empty_page;
  g_autofree char *path = g_build_path ("/", self->config->name, self->config->folder, NULL);

  gtk_label_set_text (self->path_label, path);
  hoist_widgets_show_page (self->stack, page);
  gtk_widget_action_set_enabled (widget, "folder.up", *self->config->folder != '\0');
  gtk_widget_action_set_enabled (widget, "folder.new", listed);
  gtk_widget_action_set_enabled (widget, "folder.select", listed);
}

static gpointer
run_browse (gpointer browse, GCancellable *cancellable, GError **error)
{
  hoist_browse_run (browse, cancellable, error);
  return NULL;
}

static void
on_browsed (gpointer owner, gpointer data, gpointer result, const GError *error)
{
  HoistFolderDialog *self = owner;
  HoistBrowse *browse = data;
  g_autoptr (GtkStringList) names = NULL;

  g_set_object (&self->destination, browse->destination);

  if (error != NULL && browse->new_name != NULL)
    {
      hoist_show_message (GTK_WINDOW (self), _ ("Cannot Create Folder"), error->message);
      reload (self);
      return;
    }
  if (error != NULL)
    {
      g_autofree char *markup = g_markup_escape_text (error->message, -1);

      adw_status_page_set_description (ADW_STATUS_PAGE (self->error_page), markup);
      show_page (self, self->error_page);
      return;
    }

  hoist_config_set (&self->config->folder, browse->config->folder);
  names = gtk_string_list_new ((const char *const *) browse->names->pdata);
  gtk_no_selection_set_model (self->selection, G_LIST_MODEL (names));
  show_page (self, browse->names->len > 1 ? self->list_page : self->empty_page);
  if (browse->names->len > 1)
    gtk_widget_grab_focus (self->list);
}

static void
browse (HoistFolderDialog *self, const char *new_name)
{
  static const HoistWork work = { run_browse, on_browsed, hoist_browse_free, NULL };

  show_page (self, self->spinner);
  hoist_dialog_start (HOIST_DIALOG (self), &work,
                      hoist_browse_new (self->config, self->destination, new_name));
}

static void
reload (HoistFolderDialog *self)
{
  browse (self, NULL);
}

static void
on_row_activated (HoistFolderDialog *self, guint position)
{
  GtkStringList *names = GTK_STRING_LIST (gtk_no_selection_get_model (self->selection));
  g_autofree char *path =
    g_build_path ("/", self->config->folder, gtk_string_list_get_string (names, position), NULL);

  hoist_config_set (&self->config->folder, path);
  reload (self);
}

static void
bind_row (GtkSignalListItemFactory *factory, GtkListItem *item)
{
  const char *name = gtk_string_object_get_string (gtk_list_item_get_item (item));
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12);

  gtk_box_append (GTK_BOX (box), hoist_widgets_new_decoration ("folder-symbolic"));
  gtk_box_append (GTK_BOX (box), hoist_widgets_new_line (name));
  gtk_list_item_set_child (item, box);
  /* GtkListItem can name its row only from GTK 4.12 on. */
  gtk_accessible_update_property (GTK_ACCESSIBLE (gtk_widget_get_parent (box)),
                                  GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
}

static void
up_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  HoistFolderDialog *self = HOIST_FOLDER_DIALOG (widget);
  char *slash = strrchr (self->config->folder, '/');

  *(slash != NULL ? slash : self->config->folder) = '\0';
  reload (self);
}

static void
select_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  g_signal_emit (widget, chosen_signal, 0, HOIST_FOLDER_DIALOG (widget)->config);
  gtk_window_destroy (GTK_WINDOW (widget));
}

static char *
get_new_name (AdwMessageDialog *dialog)
{
  GtkEditable *entry = GTK_EDITABLE (adw_message_dialog_get_extra_child (dialog));
  g_autofree char *text = hoist_address_trim (gtk_editable_get_text (entry), NULL);

  return text != NULL ? hoist_address_clean_folder (text, NULL) : NULL;
}

static void
on_name_changed (GtkEditable *entry, AdwMessageDialog *dialog)
{
  g_autofree char *name = get_new_name (dialog);
  gboolean is_one_name = name != NULL && *name != '\0' && strchr (name, '/') == NULL;

  adw_message_dialog_set_response_enabled (dialog, "agree", is_one_name);
  adw_message_dialog_set_body (dialog, is_one_name || g_strcmp0 (name, "") == 0
                                         ? ""
                                         : _ ("A name cannot be “..” or have a “/” in it."));
}

static void
on_name_given (HoistFolderDialog *self, const char *response, AdwMessageDialog *dialog)
{
  g_autofree char *name = get_new_name (dialog);

  browse (self, name);
}

static void
new_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  AdwMessageDialog *dialog =
    hoist_question_new (GTK_WINDOW (widget), _ ("New Folder"), NULL, _ ("C_reate"));
  GtkWidget *entry = g_object_new (GTK_TYPE_ENTRY, "activates-default", TRUE, NULL);

  gtk_accessible_update_property (GTK_ACCESSIBLE (entry), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Folder Name"), -1);
  adw_message_dialog_set_extra_child (dialog, entry);
  adw_message_dialog_set_response_appearance (dialog, "agree", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_response_enabled (dialog, "agree", FALSE);
  adw_message_dialog_set_default_response (dialog, "agree");

  g_signal_connect_object (entry, "changed", G_CALLBACK (on_name_changed), dialog, 0);
  g_signal_connect_object (dialog, "response::agree", G_CALLBACK (on_name_given), widget,
                           G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
  gtk_widget_grab_focus (entry);
}

void
hoist_folder_dialog_show (GtkWindow *parent,
                          const HoistConfig *config,
                          GCallback chosen,
                          gpointer owner)
{
  HoistFolderDialog *self = g_object_new (HOIST_TYPE_FOLDER_DIALOG, "transient-for", parent, NULL);

  self->config = hoist_config_copy (config);
  reload (self);
  g_signal_connect_object (self, "chosen", chosen, owner, G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (self));
}

static void
hoist_folder_dialog_finalize (GObject *object)
{
  HoistFolderDialog *self = HOIST_FOLDER_DIALOG (object);

  hoist_config_free (self->config);
  g_clear_object (&self->destination);

  G_OBJECT_CLASS (hoist_folder_dialog_parent_class)->finalize (object);
}

static void
hoist_folder_dialog_class_init (HoistFolderDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hoist_folder_dialog_finalize;

  chosen_signal = g_signal_new ("chosen", HOIST_TYPE_FOLDER_DIALOG, G_SIGNAL_RUN_LAST, 0, NULL,
                                NULL, NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);

  gtk_widget_class_install_action (widget_class, "folder.up", NULL, up_action);
  gtk_widget_class_install_action (widget_class, "folder.new", NULL, new_action);
  gtk_widget_class_install_action (widget_class, "folder.select", NULL, select_action);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Up, GDK_ALT_MASK, "folder.up", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_n, GDK_CONTROL_MASK | GDK_SHIFT_MASK,
                                       "folder.new", NULL);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/app/hoist/Hoist/hoist-folder-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, HoistFolderDialog, path_label);
  gtk_widget_class_bind_template_child (widget_class, HoistFolderDialog, stack);
  gtk_widget_class_bind_template_child (widget_class, HoistFolderDialog, spinner);
  gtk_widget_class_bind_template_child (widget_class, HoistFolderDialog, list_page);
  gtk_widget_class_bind_template_child (widget_class, HoistFolderDialog, list);
  gtk_widget_class_bind_template_child (widget_class, HoistFolderDialog, selection);
  gtk_widget_class_bind_template_child (widget_class, HoistFolderDialog, empty_page);
  gtk_widget_class_bind_template_child (widget_class, HoistFolderDialog, error_page);
  gtk_widget_class_bind_template_callback (widget_class, bind_row);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
  gtk_widget_class_bind_template_callback (widget_class, reload);
}

static void
hoist_folder_dialog_init (HoistFolderDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  hoist_widgets_name_buttons (GTK_WIDGET (self));
}

#include "config.h"

#include <glib/gi18n.h>

#include "ui/hoist-dialog.h"

typedef struct
{
  GCancellable *cancellable; /* while busy */
} HoistDialogPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (HoistDialog, hoist_dialog, ADW_TYPE_WINDOW)

enum
{
  PROP_BUSY = 1,
};

typedef struct
{
  const HoistWork *work;
  gpointer data;
} Errand;

static void
run_errand (gpointer data, GCancellable *cancellable, GError **error)
{
  Errand *errand = data;

  errand->work->run (errand->data, cancellable, error);
}

static void
on_errand_done (gpointer owner, gpointer data, const GError *error)
{
  g_autoptr (HoistDialog) self = g_object_ref (owner);
  Errand *errand = data;

  hoist_dialog_stop (self);
  errand->work->done (self, errand->data, error);
}

static void
errand_free (gpointer data)
{
  g_autofree Errand *errand = data;

  errand->work->free_data (errand->data);
}

void
hoist_dialog_start (HoistDialog *self, const HoistWork *work, gpointer data)
{
  static const HoistWork errand_work = { run_errand, on_errand_done, errand_free };
  HoistDialogPrivate *priv = hoist_dialog_get_instance_private (self);
  Errand *errand = g_new (Errand, 1);

  *errand = (Errand){ work, data };
  hoist_dialog_stop (self);
  priv->cancellable = g_cancellable_new ();
  hoist_work_start (&errand_work, self, errand, priv->cancellable);
  g_object_notify (G_OBJECT (self), "busy");
}

void
hoist_dialog_stop (HoistDialog *self)
{
  HoistDialogPrivate *priv = hoist_dialog_get_instance_private (self);

  if (priv->cancellable == NULL)
    return;

  g_cancellable_cancel (priv->cancellable);
  g_clear_object (&priv->cancellable);
  g_object_notify (G_OBJECT (self), "busy");
}

static void
hoist_dialog_unrealize (GtkWidget *widget)
{
  hoist_dialog_stop (HOIST_DIALOG (widget));
  GTK_WIDGET_CLASS (hoist_dialog_parent_class)->unrealize (widget);
}

static void
hoist_dialog_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  HoistDialogPrivate *priv = hoist_dialog_get_instance_private (HOIST_DIALOG (object));

  g_value_set_boolean (value, priv->cancellable != NULL);
}

static void
hoist_dialog_class_init (HoistDialogClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->get_property = hoist_dialog_get_property;
  widget_class->unrealize = hoist_dialog_unrealize;

  g_object_class_install_property (
    object_class, PROP_BUSY,
    g_param_spec_boolean ("busy", NULL, NULL, FALSE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void
hoist_dialog_init (HoistDialog *self)
{
  gtk_window_set_modal (GTK_WINDOW (self), TRUE);
  gtk_window_set_destroy_with_parent (GTK_WINDOW (self), TRUE);
  gtk_widget_set_size_request (GTK_WIDGET (self), 340, 294);
}

void
hoist_dialog_tell (GtkWindow *parent, const char *heading, const char *body)
{
  GtkWidget *dialog = adw_message_dialog_new (parent, heading, body);

  adw_message_dialog_add_response (ADW_MESSAGE_DIALOG (dialog), "close", _ ("_Close"));
  gtk_window_present (GTK_WINDOW (dialog));
}

AdwMessageDialog *
hoist_dialog_new_question (GtkWindow *parent, const char *heading, const char *yes)
{
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG (adw_message_dialog_new (parent, heading, NULL));

  adw_message_dialog_add_responses (dialog, "cancel", _ ("_Cancel"), "agree", yes, NULL);
  adw_message_dialog_set_response_appearance (dialog, "agree", ADW_RESPONSE_DESTRUCTIVE);
  adw_message_dialog_set_default_response (dialog, "cancel");
  adw_message_dialog_set_close_response (dialog, "cancel");
  return dialog;
}

typedef struct
{
  GtkWidget *owner;
  void (*chosen) (gpointer owner, const char *path);
} FileRequest;

static void
on_file_response (GtkFileChooserNative *chooser, int response, gpointer user_data)
{
  g_autofree FileRequest *request = user_data;
  g_autoptr (GFile) file = gtk_file_chooser_get_file (GTK_FILE_CHOOSER (chooser));

  if (response == GTK_RESPONSE_ACCEPT && file != NULL && g_file_peek_path (file) != NULL &&
      gtk_widget_get_realized (request->owner))
    request->chosen (request->owner, g_file_peek_path (file));

  g_object_unref (request->owner);
  g_object_unref (chooser);
}

void
hoist_dialog_choose_file (GtkWidget *owner,
                          const char *title,
                          void (*chosen) (gpointer owner, const char *path))
{
  GtkFileChooserNative *chooser = gtk_file_chooser_native_new (
    title, GTK_WINDOW (gtk_widget_get_root (owner)), GTK_FILE_CHOOSER_ACTION_OPEN, NULL, NULL);
  FileRequest *request = g_new (FileRequest, 1);

  *request = (FileRequest){ g_object_ref (owner), chosen };
  g_signal_connect (chooser, "response", G_CALLBACK (on_file_response), request);
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (chooser), TRUE);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));
}

void
hoist_dialog_show_page (GtkStack *stack, GtkWidget *page)
{
  gtk_stack_set_visible_child (stack, page);
  for (GtkWidget *child = gtk_widget_get_first_child (GTK_WIDGET (stack)); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    gtk_accessible_update_state (GTK_ACCESSIBLE (child), GTK_ACCESSIBLE_STATE_HIDDEN, child != page,
                                 -1);
}

GtkWidget *
hoist_dialog_new_link_row (const char *title, const char *subtitle)
{
  AdwActionRow *row = g_object_new (ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "activatable", TRUE,
                                    "title-lines", 2, NULL);
  GtkWidget *arrow = hoist_dialog_new_decoration ("go-next-symbolic");

  adw_preferences_row_set_title (ADW_PREFERENCES_ROW (row), title);
  adw_action_row_set_subtitle (row, subtitle);
  adw_action_row_add_suffix (row, arrow);
  g_object_bind_property (row, "activatable", arrow, "visible", G_BINDING_DEFAULT);

  return GTK_WIDGET (row);
}

void
hoist_dialog_describe (AdwStatusPage *page, const char *text)
{
  g_autofree char *markup = g_markup_escape_text (text, -1);

  adw_status_page_set_description (page, markup);
}

static void
name_after_tooltip (GtkWidget *button)
{
  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  gtk_widget_get_tooltip_text (button), -1);
}

void
hoist_dialog_name_buttons (GtkWidget *widget)
{
  if (GTK_IS_BUTTON (widget) && gtk_widget_get_tooltip_text (widget) != NULL)
    {
      g_signal_connect (widget, "notify::tooltip-text", G_CALLBACK (name_after_tooltip), NULL);
      name_after_tooltip (widget);
    }

  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    hoist_dialog_name_buttons (child);
}

GtkWidget *
hoist_dialog_new_icon_button (const char *icon, const char *name)
{
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", icon, "tooltip-text", name,
                                    "valign", GTK_ALIGN_CENTER, "has-frame", FALSE, NULL);

  name_after_tooltip (button);
  return button;
}

GtkWidget *
hoist_dialog_new_decoration (const char *icon)
{
  return g_object_new (GTK_TYPE_IMAGE, "icon-name", icon, "accessible-role",
                       GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
}

GtkWidget *
hoist_dialog_new_line (const char *text)
{
  return g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "single-line-mode", TRUE,
                       "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "max-width-chars", 32, NULL);
}

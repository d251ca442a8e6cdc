/* What can be done with the selection: its actions, their keys, and the context menu of the views.
 */

#include "gtk-viewer/canvas/flame-canvas.h"
#include "gtk-viewer/panel/flame-panel-private.h"
#include "gtk-viewer/views/flame-list.h"

/* The canvas of the visible view, or NULL. */
static FlameCanvas *
find_canvas (FlamePanel *self)
{
  GtkWidget *widget = GTK_WIDGET (flame_panel_get_view (self));

  if (!FLAME_IS_CANVAS (widget))
    widget = gtk_widget_get_first_child (widget);
  while (widget != NULL && !FLAME_IS_CANVAS (widget))
    widget = gtk_widget_get_next_sibling (widget);
  return (FlameCanvas *) widget;
}

static char *
format_description (FlamePanel *self)
{
  g_auto (FlameText) text = { NULL };

  flame_describe_selection (self->document, &text);
  return text.title != NULL ? flame_text_to_plain (&text) : NULL;
}

static char *
format_name (FlamePanel *self)
{
  const FlameLabel *label = flame_find_selected_label (self->document);

  return label != NULL ? g_strdup (label->name) : NULL;
}

static char *
format_location (FlamePanel *self)
{
  const FlameLabel *label = flame_find_selected_label (self->document);

  return label != NULL ? flame_label_format_location (label) : NULL;
}

static void
activate_copy (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  const char *name = g_action_get_name (G_ACTION (action));
  g_autofree char *text = g_str_equal (name, "copy-name")       ? format_name (user_data)
                          : g_str_equal (name, "copy-location") ? format_location (user_data)
                                                                : format_description (user_data);

  if (text != NULL)
    gdk_clipboard_set_text (gtk_widget_get_clipboard (user_data), text);
}

static void
activate_zoom_to (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  FlamePanel *self = user_data;
  FlameCanvas *canvas = find_canvas (self);
  FlameSpot spot = flame_document_get_spot (self->document);

  if (canvas != NULL)
    {
      flame_view_sync (FLAME_VIEW (canvas));
      FLAME_CANVAS_GET_CLASS (canvas)->fit (canvas, flame_view_get_digest (canvas));
    }
  else if (spot.event != NULL)
    flame_document_reveal_spot (self->document, spot);
  else
    flame_document_reveal_slowest (self->document, flame_document_get_name (self->document));
}

static void
set_option (FlamePanel *self, const char *name, gboolean is_on)
{
  if (flame_panel_is_on (self, name) != is_on)
    g_action_group_change_action_state (self->view_actions, name, g_variant_new_boolean (is_on));
}

static void
activate_callers (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  FlamePanel *self = user_data;

  set_option (self, "source", FALSE);
  set_option (self, "details", TRUE);
  flame_details_go_to_callers (self->details);
}

static void
activate_show_source (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();

  set_option (user_data, "details", TRUE);
  set_option (user_data, "source", TRUE);
}

static void
change_source (GSimpleAction *action, GVariant *state, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  FlamePanel *self = user_data;
  gboolean is_shown = g_variant_get_boolean (state);
  gboolean had_focus = gtk_widget_get_mapped (GTK_WIDGET (self)) &&
                       gtk_widget_get_focus_child (GTK_WIDGET (self->details)) != NULL;

  if (had_focus)
    flame_panel_focus_view (self);

  g_simple_action_set_state (action, state);
  flame_details_set_shows_source (self->details, is_shown);
  if (is_shown)
    set_option (self, "details", TRUE);
  flame_panel_update (self);

  if (had_focus && is_shown)
    gtk_widget_child_focus (GTK_WIDGET (self->details), GTK_DIR_TAB_FORWARD);
}

/* Another profile has no selection, so no file is ever read for one unasked. */
static void
update_actions (FlamePanel *self)
{
  FLAME_PROFILER_SCOPE ();
  const FlameLabel *label = flame_find_selected_label (self->document);
  gboolean has_selection = flame_document_has_selection (self->document);
  gboolean has_location = label != NULL && *label->file != '\0';

  if (!has_selection)
    set_option (self, "source", FALSE);

  flame_action_set_enabled (self->view_actions, "copy-name", label != NULL);
  flame_action_set_enabled (self->view_actions, "copy-location", has_location);
  flame_action_set_enabled (self->view_actions, "copy-details", has_selection);
  flame_action_set_enabled (self->view_actions, "zoom-to", has_selection);
  flame_action_set_enabled (self->view_actions, "show-source", has_location);
  flame_action_set_enabled (self->view_actions, "source", has_selection);
}

/* GTK would give the focus to the first button of the panel. */
static void
on_menu_closed (FlamePanel *self)
{
  FLAME_PROFILER_SCOPE ();

  if (gtk_widget_get_mapped (GTK_WIDGET (self)))
    flame_panel_focus_view (self);
}

static GtkPopover *
create_menu (FlamePanel *self)
{
  g_autoptr (GtkBuilder) builder =
      gtk_builder_new_from_resource (FLAME_RESOURCE ("flame-context-menu.ui"));
  GtkWidget *menu =
      gtk_popover_menu_new_from_model (G_MENU_MODEL (gtk_builder_get_object (builder, "menu")));

  gtk_popover_set_has_arrow (GTK_POPOVER (menu), FALSE);
  gtk_widget_set_halign (menu, GTK_ALIGN_START);
  gtk_accessible_update_property (GTK_ACCESSIBLE (menu), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Selection"), -1);

  g_signal_connect_object (menu, "closed", G_CALLBACK (on_menu_closed), self, G_CONNECT_SWAPPED);

  /* A box, whose layout manager presents its popovers. */
  gtk_widget_set_parent (menu, gtk_widget_get_first_child (GTK_WIDGET (self)));
  return GTK_POPOVER (menu);
}

/* @point is in @widget. */
static void
pop_up (FlamePanel *self, GtkWidget *widget, graphene_point_t point)
{
  if (self->context_menu == NULL)
    self->context_menu = create_menu (self);

  flame_action_set_enabled (self->view_actions, "callers",
                            flame_details_has_callers (self->details));
  if (gtk_widget_compute_point (widget, gtk_widget_get_first_child (GTK_WIDGET (self)), &point,
                                &point))
    gtk_popover_set_pointing_to (self->context_menu,
                                 &(GdkRectangle){ (int) point.x, (int) point.y, 1, 1 });
  gtk_popover_popup (self->context_menu);
}

/* FALSE if its list has no selection. */
static gboolean
choose_row (GtkWidget *row)
{
  return flame_list_choose (FLAME_LIST (gtk_widget_get_parent (row)),
                            FLAME_LIST_ROW (row)->position);
}

static void
pop_up_at_pointer (GtkGesture *gesture, double x, double y, FlamePanel *self)
{
  FLAME_PROFILER_SCOPE ();
  GtkWidget *widget = gtk_widget_pick (GTK_WIDGET (self->stack), x, y, GTK_PICK_DEFAULT);
  FlameCanvas *canvas = FLAME_IS_CANVAS (widget) ? FLAME_CANVAS (widget) : NULL;
  FlameDigest *digest = flame_document_get_digest (self->document);
  graphene_point_t point = GRAPHENE_POINT_INIT (x, y);

  if (digest == NULL || widget == NULL ||
      !gtk_widget_compute_point (GTK_WIDGET (self->stack), widget, &point, &point))
    return;

  if (canvas != NULL)
    FLAME_CANVAS_GET_CLASS (canvas)->pick (canvas, digest,
                                           point.x - (float) flame_canvas_get_gutter (canvas),
                                           flame_canvas_get_row_at (canvas, point.y));
  else if (!FLAME_IS_LIST_ROW (widget) || !choose_row (widget))
    return;

  gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
  gtk_widget_grab_focus (widget);
  pop_up (self, widget, point);
}

static void
on_pressed (GtkGesture *gesture, int n_presses, double x, double y, FlamePanel *self)
{
  pop_up_at_pointer (gesture, x, y, self);
}

static gboolean
pop_up_at_focus (GtkWidget *stack, GVariant *arguments, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  GtkWidget *widget = gtk_root_get_focus (gtk_widget_get_root (stack));
  gboolean is_row = FLAME_IS_LIST_ROW (widget);
  int height;

  if (is_row ? !choose_row (widget) : !FLAME_IS_CANVAS (widget))
    return FALSE;

  height = gtk_widget_get_height (widget);
  pop_up (user_data, widget,
          GRAPHENE_POINT_INIT (gtk_widget_get_width (stack) / 3.0f,
                               is_row ? (float) height : height / 3.0f));
  return TRUE;
}

static void
add_shortcut (GtkEventController *keys, const char *trigger, GtkShortcutAction *action)
{
  gtk_shortcut_controller_add_shortcut (
      GTK_SHORTCUT_CONTROLLER (keys),
      gtk_shortcut_new (gtk_shortcut_trigger_parse_string (trigger), action));
}

static void
add_input (FlamePanel *self)
{
  GtkGesture *click = gtk_gesture_click_new ();
  GtkGesture *hold = gtk_gesture_long_press_new ();
  GtkEventController *keys = gtk_shortcut_controller_new ();
  GtkWidget *stack = GTK_WIDGET (self->stack);

  gtk_gesture_single_set_button (GTK_GESTURE_SINGLE (click), GDK_BUTTON_SECONDARY);
  gtk_gesture_single_set_touch_only (GTK_GESTURE_SINGLE (hold), TRUE);
  g_signal_connect (click, "pressed", G_CALLBACK (on_pressed), self);
  g_signal_connect (hold, "pressed", G_CALLBACK (pop_up_at_pointer), self);
  add_shortcut (keys, "Menu|<Shift>F10", gtk_callback_action_new (pop_up_at_focus, self, NULL));

  gtk_widget_add_controller (stack, GTK_EVENT_CONTROLLER (click));
  gtk_widget_add_controller (stack, GTK_EVENT_CONTROLLER (hold));
  gtk_widget_add_controller (stack, keys);
}

void
flame_panel_add_selection_actions (FlamePanel *self)
{
  static const GActionEntry entries[] = {
    { "copy-name", activate_copy },
    { "copy-location", activate_copy },
    { "copy-details", activate_copy },
    { "zoom-to", activate_zoom_to },
    { "callers", activate_callers },
    { "show-source", activate_show_source },
    { "source", NULL, NULL, "false", change_source },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self->view_actions), entries,
                                   G_N_ELEMENTS (entries), self);
  g_signal_connect_swapped (self->document, "changed", G_CALLBACK (update_actions), self);
  g_signal_connect_swapped (self->document, "selection-changed", G_CALLBACK (update_actions), self);
  update_actions (self);
  add_input (self);
}

"""Stands in for a file manager: a small window from which one path can be dragged."""

import sys
from pathlib import Path

import gi

gi.require_versions({"Gdk": "3.0", "Gtk": "3.0"})
from gi.repository import Gdk, Gtk


def give_path(_widget: Gtk.Widget, _context: Gdk.DragContext, data: Gtk.SelectionData, *_: int) -> None:
    data.set_uris([Path(sys.argv[1]).as_uri()])


source = Gtk.Button()
source.drag_source_set(Gdk.ModifierType.BUTTON1_MASK, [], Gdk.DragAction.COPY)
source.drag_source_add_uri_targets()
source.connect("drag-data-get", give_path)

window = Gtk.Window(title="Drag source", child=source, default_width=80, default_height=80)
window.move(0, 0)
window.show_all()
Gtk.main()

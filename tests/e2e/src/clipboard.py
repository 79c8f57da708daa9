"""Stands in for a screenshot tool: puts a picture on the clipboard, says so, and stays to hand it over."""

import gi

gi.require_versions({"Gdk": "3.0", "GdkPixbuf": "2.0", "Gtk": "3.0"})
from gi.repository import Gdk, GdkPixbuf, Gtk

picture = GdkPixbuf.Pixbuf.new(GdkPixbuf.Colorspace.RGB, False, 8, 640, 400)
picture.fill(0xC2480FFF)
Gtk.Clipboard.get(Gdk.SELECTION_CLIPBOARD).set_image(picture)
print("copied", end="", flush=True)
Gtk.main()

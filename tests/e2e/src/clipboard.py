"""Stands in for another program: copies some text or else a picture, makes a file to say so, and stays to hand it over."""

import sys
from pathlib import Path

import gi

gi.require_versions({"Gdk": "3.0", "GdkPixbuf": "2.0", "Gtk": "3.0"})
from gi.repository import Gdk, GdkPixbuf, Gtk

picture = GdkPixbuf.Pixbuf.new(GdkPixbuf.Colorspace.RGB, False, 8, 640, 400)
picture.fill(0xC2480FFF)
clipboard = Gtk.Clipboard.get(Gdk.SELECTION_CLIPBOARD)
if len(sys.argv) > 2:
    clipboard.set_text(sys.argv[2], -1)
else:
    clipboard.set_image(picture)
Path(sys.argv[1]).touch()
Gtk.main()

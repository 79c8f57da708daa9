"""Stands in for a screenshot tool: copies a picture, makes a file to say so, and stays to hand it over."""

import sys
from pathlib import Path

import gi

gi.require_versions({"Gdk": "3.0", "GdkPixbuf": "2.0", "Gtk": "3.0"})
from gi.repository import Gdk, GdkPixbuf, Gtk

picture = GdkPixbuf.Pixbuf.new(GdkPixbuf.Colorspace.RGB, False, 8, 640, 400)
picture.fill(0xC2480FFF)
Gtk.Clipboard.get(Gdk.SELECTION_CLIPBOARD).set_image(picture)
Path(sys.argv[1]).touch()
Gtk.main()

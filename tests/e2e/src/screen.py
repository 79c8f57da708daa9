"""Saves the whole screen as FOLDER/NAME.png."""

import pathlib
import sys
import time

import gi

gi.require_version("Gdk", "3.0")
from gi.repository import Gdk

folder = pathlib.Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
# For the picture's sake only: a menu is drawn a moment after its key.
time.sleep(1)
root = Gdk.get_default_root_window()
picture = Gdk.pixbuf_get_from_window(root, 0, 0, root.get_width(), root.get_height())
picture.savev(str(folder / f"{sys.argv[2]}.png"), "png", [], [])

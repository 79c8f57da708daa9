"""Saves the whole screen as FOLDER/NAME.png or, with no arguments, prints the colour in its middle."""

import pathlib
import sys
import time

import gi

gi.require_version("Gdk", "3.0")
from gi.repository import Gdk

root = Gdk.get_default_root_window()
if len(sys.argv) == 1:
    print(Gdk.pixbuf_get_from_window(root, root.get_width() // 2, root.get_height() // 2, 1, 1).get_pixels()[:3].hex())
    sys.exit()

folder = pathlib.Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
# For the picture's sake only: a menu is drawn a moment after its key.
time.sleep(1)
picture = Gdk.pixbuf_get_from_window(root, 0, 0, root.get_width(), root.get_height())
picture.savev(str(folder / f"{sys.argv[2]}.png"), "png", [], [])

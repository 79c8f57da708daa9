// Starts the window on the desktop host, or else in a browser.

import "@fontsource-variable/inter/index.css";
import "@fontsource-variable/jetbrains-mono/index.css";
import "./styles/tokens.css";
import "./styles/base.css";
import "./styles/controls.css";
import { mount } from "svelte";
import { inShell, tauriHost } from "./host/tauri";
import { keepSharing } from "./sharing/resume.svelte";
import { App } from "./state/app.svelte";
import { guardComposition } from "./text/keys";
import Window from "./Window.svelte";

guardComposition(window);
if (inShell) {
  const app = new App(tauriHost);
  void app.start();
  mount(Window, { target: document.body, props: { app } });
  keepSharing(app);
} else {
  void import("./browser/start").then(({ start }) => start());
}

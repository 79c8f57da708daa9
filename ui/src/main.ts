// Starts the window on the desktop host.

import "@fontsource-variable/inter/index.css";
import "@fontsource-variable/jetbrains-mono/index.css";
import "./styles/tokens.css";
import "./styles/base.css";
import "./styles/controls.css";
import { mount } from "svelte";
import { tauriHost } from "./host/tauri";
import { App } from "./state/app.svelte";
import { guardComposition } from "./text/keys";
import Window from "./Window.svelte";

const app = new App(tauriHost);
void app.start();
guardComposition(window);
mount(Window, { target: document.body, props: { app } });

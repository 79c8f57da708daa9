// Starts the window in a browser. None of this folder is loaded in the desktop app.

import "./phone.css";
import { mount } from "svelte";
import { BrowserHost } from "../host/browser.svelte";
import { App } from "../state/app.svelte";
import { signIn } from "./admission";
import BrowserWindow from "./BrowserWindow.svelte";

export function start(): void {
  // A token must not stay in the address, and may be newer than the cookie.
  if (location.hash.startsWith("#token=")) {
    signIn();
    return;
  }
  const host = new BrowserHost();
  const app = new App(host);
  void app.start();
  // Without the last, Android's keyboard would cover the composer.
  const viewport = "width=device-width, initial-scale=1, interactive-widget=resizes-content";
  document.querySelector("meta[name=viewport]")?.setAttribute("content", viewport);
  mount(BrowserWindow, { target: document.body, props: { app, host } });
}

// The commands that need no session.

import type { App } from "../state/app.svelte";
import type { Command } from "./list";

export default function commands(app: App): Command[] {
  const { layout } = app;
  return [
    { id: "newSession", name: "New session", menu: "File", shortcut: "CmdOrCtrl+N", run: () => app.newSession() },
    { id: "openFolder", name: "Open a folder…", menu: "File", shortcut: "CmdOrCtrl+O", run: () => app.pickFolder() },
    {
      id: "settings",
      name: "Settings…",
      menu: "File",
      shortcut: "CmdOrCtrl+,",
      run: () => (app.dialog = { kind: "settings" }),
    },
    {
      id: "palette",
      name: "Command palette…",
      menu: "View",
      shortcut: "CmdOrCtrl+Shift+P",
      run: () => (app.dialog = { kind: "palette" }),
    },
    {
      id: "sidebar",
      name: "Show or hide the session list",
      menu: "View",
      shortcut: "CmdOrCtrl+B",
      run: () => (layout.sidebar = !layout.sidebar),
    },
    {
      id: "panel",
      name: "Show or hide the side panel",
      menu: "View",
      shortcut: "CmdOrCtrl+Shift+B",
      available: app.current !== null,
      run: () => (layout.panel = !layout.panel),
    },
    ...["system", "light", "dark"].map((theme) => ({
      id: `theme.${theme}`,
      name: `Theme: ${theme}`,
      available: app.theme !== theme,
      run: () => app.setTheme(theme),
    })),
    {
      id: "tour",
      name: "Take the tour",
      menu: "Help",
      available: app.host.offers("_belay/tour/start"),
      run: () => app.startTour(),
    },
    {
      id: "logs",
      name: "Open logs",
      menu: "Help",
      available: "openLogs" in app.host,
      run: () => app.host.openLogs?.(),
    },
  ];
}

// The way to sharing from the menu and the palette.

import type { Command } from "../commands/list";
import type { App } from "../state/app.svelte";

export default function commands(app: App): Command[] {
  if (!app.host.offers("_belay/sharing/get")) return [];
  const run = (): unknown => (app.dialog = { kind: "settings", section: "phone" });
  return [{ id: "share", name: "Share with a phone", menu: "File", run }];
}

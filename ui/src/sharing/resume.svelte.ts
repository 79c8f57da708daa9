// A harness shares nothing until it is asked, so the window asks each new one if the user left sharing on.

import { untrack } from "svelte";
import { call, messageOf } from "../protocol/client";
import type { App } from "../state/app.svelte";
import { recall } from "../state/saved";

export function keepSharing(app: App): void {
  $effect.root(() => {
    $effect(() => {
      if (app.harness?.state === "running" && recall("sharing")) untrack(() => void resume(app));
    });
  });
}

async function resume(app: App): Promise<void> {
  try {
    const { route } = await call(app.host, "_belay/sharing/get", {});
    if (route) await call(app.host, "_belay/sharing/start", route);
  } catch (error) {
    app.problem = `Sharing with your phone could not start. ${messageOf(error)} See Settings → Phone.`;
  }
}

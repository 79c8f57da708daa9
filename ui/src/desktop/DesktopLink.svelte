<!-- Keeps the shell's menu, frame and notifications in step with the view. It draws nothing. -->
<script lang="ts">
  import { canRun, commandsOf, runCommand } from "../commands/list";
  import { isPressed } from "../commands/shortcuts";
  import type { Desktop, MenuEntry } from "../host/desktop";
  import { useApp } from "../state/context";

  const { desktop }: { desktop: Desktop } = $props();
  const app = useApp();
  let listed = "";

  $effect(() => {
    const entries = commandsOf(app).flatMap((command): MenuEntry[] => {
      const { id, name, menu, shortcut } = command;
      return menu ? [{ id, name, menu, shortcut, enabled: canRun(app, command) }] : [];
    });
    // Most changes of state leave the menu as it is.
    const listing = JSON.stringify(entries);
    if (listing !== listed) desktop.setMenu(entries, (id) => runCommand(app, id));
    listed = listing;
  });

  $effect(() => desktop.showing(app.current?.id ?? null));

  $effect(() => void desktop.prefer({ theme: app.theme }).catch(reportError));

  /** The menu names the key that has the plus on an American keyboard. */
  function zoomWithPlus(event: KeyboardEvent): void {
    if (isPressed("CmdOrCtrl++", event)) runCommand(app, "zoom.in");
  }
</script>

<svelte:window onkeydown={zoomWithPlus} />

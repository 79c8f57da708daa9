<!-- Tells a screen reader of approvals and of a turn's end, never of each word. -->
<script lang="ts">
  import { commandsOf } from "./commands/list";
  import { spell } from "./commands/shortcuts";
  import { untrack } from "svelte";
  import { useApp } from "./state/context";
  import type { Session } from "./state/session.svelte";
  import { newCall, question } from "./timeline/calls";

  const app = useApp();
  let announcement = $state("");
  let working: Session | null = null;

  function keys(id: string): string {
    return spell(untrack(() => commandsOf(app)).find((command) => command.id === id)?.shortcut ?? "");
  }

  $effect(() => {
    const [session, approval] = [app.current, app.approvals.at(-1)];
    const ended = session && session === working && !session.busy && session.link === "open";
    working = session?.busy ? session : null;
    if (ended && session.status === "failed") {
      announcement = "The turn failed.";
    } else if (ended) {
      announcement = `The turn has ended. ${keys("latestAnswer")} reads the answer.`;
    } else if (approval) {
      const asker = untrack(() => app.sessions.get(approval.sessionId)?.name) ?? "A session";
      const call = newCall(approval.toolCall);
      const asked = call.tool === "ask_user" ? call.subject : question(call);
      announcement = `${asker} needs you: ${asked} Press ${keys("request")}.`;
    } else {
      announcement = "";
    }
  });
</script>

<p class="unseen" aria-live="polite">{announcement}</p>

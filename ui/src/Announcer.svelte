<!-- Tells a screen reader of approvals and of a turn's end, never of each word. -->
<script lang="ts">
  import { useApp } from "./state/context";
  import type { Session } from "./state/session.svelte";

  const app = useApp();
  let announcement = $state("");
  let working: Session | null = null;

  $effect(() => {
    const session = app.current;
    const asking = app.sessions.get(app.approvals.at(-1)?.sessionId ?? "");
    const ended = session && session === working && !session.busy;
    working = session?.busy ? session : null;
    if (ended) announcement = session.status === "failed" ? "The turn failed." : "The turn has ended.";
    else announcement = asking ? `${asking.name} needs you.` : "";
  });
</script>

<p class="unseen" aria-live="polite">{announcement}</p>

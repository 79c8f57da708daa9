<!-- Says that the tour is a recording, and what to try next. -->
<script lang="ts">
  import Banner from "../parts/Banner.svelte";
  import { useApp } from "../state/context";
  import type { Session } from "../state/session.svelte";

  const { session }: { session: Session } = $props();
  const app = useApp();
  const done = $derived(!session.busy && session.rows.at(-1)?.kind === "restored");

  const hint = $derived.by(() => {
    if (session.status === "needsYou") return "Belay asks before each edit and command. Look it over, then allow it.";
    if (session.busy) return "The answers are recorded, but the tools really run, in a scratch project.";
    if (done) return "Any restore can itself be taken back, with Redo. Now try Belay on a project of your own.";
    if (session.checkpoints.length > 0) return "Now press Restore on Checkpoint 1, at the top of the conversation.";
    return "This tour is a recording: no model is used, and only a scratch project is touched. Press Send to begin.";
  });
</script>

<Banner tone="accent" icon="play" message={hint}>
  {#if done}
    <button class="button" onclick={() => app.show(null)}>Finish the tour</button>
  {/if}
</Banner>

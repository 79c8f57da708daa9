<!-- The messages that wait, in the order in which they were written. -->
<script lang="ts">
  import type { Session } from "../state/session.svelte";
  import WaitingMessage from "./WaitingMessage.svelte";

  const { session, ondone }: { session: Session; ondone: () => void } = $props();
</script>

<section class="lid" aria-label="Waiting messages">
  <ul class="plain">
    {#each session.queue.messages as message (message.id)}<WaitingMessage {session} {message} {ondone} />{/each}
  </ul>
</section>

<style>
  section {
    max-height: 22vh;
    overflow: auto;
  }
</style>

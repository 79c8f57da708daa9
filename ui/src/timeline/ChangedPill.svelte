<!-- How many files a call changed, as a button that shows them. -->
<script lang="ts">
  import { openReview } from "../changes/open";
  import { useApp } from "../state/context";
  import type { Session } from "../state/session.svelte";
  import { count } from "../text/format";
  import type { Call } from "./rows";

  const { session, call, author }: { session: Session; call: Call; author: string } = $props();
  const app = useApp();

  function review(): void {
    openReview(app, session, { title: `Changed by ${author}`, over: { toolCallId: call.id } });
  }
</script>

{#if call.changedCount > 0}
  <button class="pill" onclick={review}>Changed {count(call.changedCount, "file")}</button>
{/if}

<style>
  .pill:hover {
    color: var(--text);
  }
</style>

<!-- Says that a review's comments have not been sent yet. -->
<script lang="ts">
  import { openReview } from "../changes/open";
  import { sendComments } from "../session/actions";
  import { useApp } from "../state/context";
  import type { Session } from "../state/session.svelte";
  import { count } from "../text/format";

  const { session, ondone }: { session: Session; ondone: () => void } = $props();
  const app = useApp();
  const { comments } = $derived(session.draft);

  function review(): void {
    openReview(app, session, { first: comments.all.at(-1)?.path });
  }

  function finish(act: () => unknown): void {
    ondone();
    act();
  }
</script>

<section class="lid row" aria-label="Unsent comments">
  <span class="soft grow clip">{count(comments.all.length, "review comment")}, not sent yet</span>
  <button class="button quiet" onclick={() => finish(() => comments.take())}>Discard</button>
  <button class="button quiet" onclick={review}>Show</button>
  <button class="button" disabled={session.link !== "open"} onclick={() => finish(() => sendComments(session))}>
    Send comments
  </button>
</section>

<style>
  section {
    gap: var(--s1);
    font-size: var(--size-detail);
  }
</style>

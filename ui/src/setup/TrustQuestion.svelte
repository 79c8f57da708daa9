<!-- Asks whether what a project would run may run: on opening it, or at the first prompt. -->
<script lang="ts">
  import Frame from "../approval/Frame.svelte";
  import type { Trust } from "../protocol/generated";
  import { count } from "../text/format";
  import Runs from "./Runs.svelte";

  interface Props {
    trust: Trust;
    folder: string;
    onanswer: (trusted: boolean) => void;
  }

  const { trust, folder, onanswer }: Props = $props();
  const asked = $derived(trust.items.filter((item) => !item.trusted));
  const known = $derived(trust.items.length - asked.length);
  const reason = $derived(
    known > 0
      ? `Besides the ${count(known, "item")} that you trust, it would run this, with your rights.`
      : "Its own files would run this, with your rights.",
  );
</script>

<Frame title="Trust this project?" {reason}>
  {#snippet children(armed: boolean)}
    <Runs items={asked} {folder} />
    <div class="row">
      <button class="button large primary" disabled={!armed} onclick={() => onanswer(true)}>Trust this project</button>
      <button class="button large" disabled={!armed} onclick={() => onanswer(false)}>Work without these</button>
      <span class="detail grow">You can change your answer in Project setup.</span>
    </div>
  {/snippet}
</Frame>

<!-- The wait before a failed request is sent again. -->
<script lang="ts">
  import Banner from "../parts/Banner.svelte";
  import { ticker } from "../parts/ticker.svelte";
  import { SECOND } from "../styles/timings";

  interface Props {
    attempt: number;
    until: number;
    reason: string;
    oncancel: () => void;
  }

  const { attempt, until, reason, oncancel }: Props = $props();
  const time = ticker(SECOND);
  const seconds = $derived(Math.ceil((until - time.now) / SECOND));
</script>

<Banner tone="warn" icon="restore" message={reason} silent>
  <span class="figure">{seconds > 0 ? `Retry ${attempt} in ${seconds} s` : `Retry ${attempt}…`}</span>
  <button class="button" onclick={oncancel}>Cancel</button>
</Banner>

<style>
  span {
    padding-right: var(--s1);
    font-size: var(--size-detail);
  }
</style>

<!-- What the whole session has cost. It only grows, unlike the context. -->
<script lang="ts">
  import type { Spend } from "../protocol/generated";
  import { dollars, percent, tokens } from "../text/format";

  const { spend }: { spend: Spend } = $props();
</script>

<section aria-label="Spend">
  <div class="row">
    <h3 class="grow">Spend</h3>
    {#if spend.cost === null}
      <span class="detail" title="A model’s price can be set in Settings">No price known</span>
    {:else}
      <span class="figure">{dollars(spend.cost)}</span>
    {/if}
  </div>
  <ul class="plain">
    <li class="row">
      <span class="soft grow">Tokens</span>
      <span class="figure">{tokens(spend.input)} in, {tokens(spend.output)} out</span>
    </li>
    <li class="row">
      <span class="soft grow">Read from cache</span>
      <span class="figure">{percent(spend.cached, spend.input)}</span>
    </li>
  </ul>
</section>

<style>
  li {
    height: var(--s6);
  }
</style>

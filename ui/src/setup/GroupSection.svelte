<!-- The entries of one kind. A long list shows its start until the user asks for the rest. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import type { Session } from "../state/session.svelte";
  import EntryItem from "./EntryItem.svelte";
  import type { Group } from "./listing";

  const { session, group, children }: { session: Session; group: Group; children: Snippet } = $props();
  const FIRST = 6;

  let whole = $state(false);
  const { entries } = $derived(group);
  // A problem is never out of sight, and neither is a server's state.
  const brief = $derived(entries.filter((entry, index) => index < FIRST || entry.problems.length > 0 || entry.live));
</script>

<section aria-label={group.title}>
  <div class="row">
    <h3 class="grow">{group.title}</h3>
    {#if entries.length > 0}<span class="soft figure">{entries.length}</span>{/if}
  </div>
  {#if entries.length > 0}
    <ul class="plain">
      {#each whole ? entries : brief as entry (entry.key)}<EntryItem {session} {entry} kind={group.id} />{/each}
    </ul>
  {:else}
    <p class="detail">{group.invitation}</p>
  {/if}
  {#if group.invitation || brief.length < entries.length}
    <div class="foot row">
      {@render children()}
      {#if brief.length < entries.length}
        <button class="link detail" aria-expanded={whole} onclick={() => (whole = !whole)}>
          {whole ? "Show fewer" : `Show all ${entries.length}`}
        </button>
      {/if}
    </div>
  {/if}
</section>

<style>
  .foot {
    flex-wrap: wrap;
    justify-content: space-between;
  }
</style>

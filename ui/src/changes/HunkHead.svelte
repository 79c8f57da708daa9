<!-- What stands above a hunk: the lines left out before it, what has become of it, and the way to take it back. -->
<script lang="ts">
  import Icon from "../parts/Icon.svelte";
  import type { Hunk } from "../protocol/generated";
  import { count } from "../text/format";
  import type { Reviewing } from "./reviewing.svelte";
  import { firstChange } from "./rows";

  interface Props {
    reviewing: Reviewing;
    hunk: Hunk;
    index: number;
    /** How many hunks the file has. */
    of: number;
    hidden: number;
  }

  const { reviewing, hunk, index, of, hidden }: Props = $props();
  const { fate, id } = $derived(hunk.now ?? { fate: null, id: null });
  const line = $derived(firstChange(hunk));

  /** The next hunk takes this one's place, so a double click must not take back both. */
  function takeBack(event: MouseEvent): void {
    if (id && event.detail < 2) void reviewing.takeBack(id);
  }
</script>

{#if id || hidden > 0}
  <div class="row" role="group" tabindex="-1" aria-label="Change {index + 1} of {of}">
    {#if hidden > 0}
      <button class="button quiet" title="Show them" onclick={() => reviewing.reveal(index, hidden)}>
        <Icon name="up" size={12} />{count(hidden, "unchanged line")}
      </button>
    {/if}
    <span class="grow"></span>
    {#if fate === "takenBack"}
      <span class="pill">Taken back</span>
    {:else}
      {#if fate === "editedSince"}<span class="pill tone-warn">Edited since</span>{/if}
      {#if reviewing.canOpen}
        <button class="button quiet" title="Open it in your editor" onclick={() => reviewing.openInEditor(line)}>
          Open line {line}
        </button>
      {/if}
      {#if id && reviewing.canTakeBack}
        <button class="button quiet" aria-label="Take back change {index + 1}" onclick={takeBack}>
          <Icon name="undo" size={13} />Take back
        </button>
      {/if}
    {/if}
  </div>
{/if}

<style>
  div {
    gap: var(--s1);
    height: calc(var(--control) + var(--s2));
    padding: 0 var(--s2) 0 var(--s1);
    background: var(--quote);
  }

  div:focus {
    box-shadow: inset 3px 0 var(--accent);
  }
</style>

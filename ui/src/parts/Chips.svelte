<!-- A message's attachments. -->
<script lang="ts">
  import type { Attachment } from "../protocol/generated";
  import Path from "../text/Path.svelte";
  import Icon from "./Icon.svelte";

  interface Props {
    items: Attachment[];
    onremove?: (index: number) => void;
    /** What a click on an item's name does, if anything. */
    opener?: (index: number) => (() => void) | undefined;
  }

  const { items, onremove, opener }: Props = $props();
</script>

<ul class="plain" aria-label="Attachments">
  {#each items as { name, kind }, index (index)}
    <li class="row">
      {const open = $derived(opener?.(index))}
      <Icon name={kind} size={12} />
      {#if open}<button class="name" onclick={open}><Path path={name} /></button>{:else}<Path path={name} />{/if}
      {#if onremove}
        <button aria-label="Remove {name}" onclick={() => onremove(index)}><Icon name="close" size={12} /></button>
      {/if}
    </li>
  {/each}
</ul>

<style>
  ul {
    display: flex;
    flex-wrap: wrap;
    gap: var(--s1);
    max-height: calc(var(--pane) / 4);
    overflow: auto;
    white-space: normal;
  }

  li {
    gap: var(--s1);
    max-width: min(100%, var(--pane));
    height: var(--s6);
    padding: 0 var(--s2);
    border: var(--border);
    border-radius: var(--radius);
    background: var(--tint);
  }

  .name:hover {
    text-decoration: underline;
  }

  button:not(.name) {
    margin-right: calc(-1 * var(--s2));
    padding: var(--s1);
    border-radius: var(--radius-small);
    color: var(--text-faint);
  }

  button:hover {
    color: var(--text);
  }
</style>

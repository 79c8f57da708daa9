<!-- The commands or files on offer. The focus stays in the prompt. -->
<script lang="ts">
  import Icon from "../parts/Icon.svelte";
  import Path from "../text/Path.svelte";
  import type { Suggestion, Suggestions } from "./suggestions.svelte";

  interface Props {
    id: string;
    suggestions: Suggestions;
    onchoose: (suggestion: Suggestion) => void;
  }

  const { id, suggestions, onchoose }: Props = $props();
</script>

<div
  class="floating"
  role="listbox"
  tabindex="-1"
  aria-label={suggestions.mention ? "Files" : "Commands"}
  {id}
  onmousedown={(event) => event.preventDefault()}
>
  {#each suggestions.items as item, index (item)}
    {const chosen = $derived(index === suggestions.chosen)}
    <button
      class="row"
      role="option"
      tabindex="-1"
      id="{id}-{index}"
      aria-selected={chosen}
      onclick={() => onchoose(item)}
      {@attach chosen && ((option: HTMLElement) => option.scrollIntoView({ block: "nearest" }))}
    >
      {#if "path" in item}
        <span class="soft"><Icon name={item.path.endsWith("/") ? "folder" : "file"} /></span><Path path={item.path} />
      {:else}
        <code>{item.name}</code><span class="detail clip">{item.hint}</span>
      {/if}
    </button>
  {:else}
    <p class="detail">{suggestions.remark}</p>
  {/each}
</div>

<style>
  div {
    inset-inline: 0;
    max-height: min(50vh, var(--pane));
  }

  code {
    flex: none;
    min-width: 14ch;
  }

  p {
    padding: var(--s1) var(--s3);
  }
</style>

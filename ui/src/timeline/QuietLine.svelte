<!-- One quiet line of the timeline. With children, it opens to show them. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import Icon from "../parts/Icon.svelte";
  import type { IconName } from "../parts/icons";
  import Visible from "../text/Visible.svelte";

  interface Props {
    icon: IconName;
    label: string;
    subject?: string;
    running?: boolean;
    open?: boolean;
    ontoggle?: (open: boolean) => void;
    aside?: Snippet;
    children?: Snippet;
  }

  const { icon, label, subject, running = false, open = false, ontoggle, aside, children }: Props = $props();
</script>

{#snippet line()}
  {#if running}<span class="spinner"></span>{:else}<Icon name={icon} />{/if}
  <span class={subject ? "figure" : "clip"}>{label}</span>
  {#if subject}<code class="clip" title={subject}><Visible text={subject} /></code>{/if}
  {@render aside?.()}
{/snippet}

{#if children}
  <button class="line row" aria-expanded={open} onclick={() => ontoggle?.(!open)}>
    {@render line()}<span class="chevron"><Icon name="chevron" size={10} /></span>
  </button>
  {#if open}<div class="opened">{@render children()}</div>{/if}
{:else}
  <div class="line row">{@render line()}</div>
{/if}

<style>
  .line {
    max-width: 100%;
    height: var(--s6);
    border-radius: var(--radius-small);
    color: var(--text-soft);
  }

  button:hover {
    color: var(--text);
  }

  .chevron {
    color: var(--text-faint);
  }

  [aria-expanded="true"] .chevron {
    rotate: 90deg;
  }

  .opened {
    margin: var(--s0) 0 var(--s1) calc(var(--s1) + var(--s0));
    padding-left: calc(var(--s4) - 1px);
    border-left: var(--border);
    color: var(--text-soft);
  }
</style>

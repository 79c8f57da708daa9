<!-- The frame of whatever waits for the user. It never takes the focus, and its buttons wake late. -->
<script lang="ts">
  import { onMount, type Snippet } from "svelte";
  import Icon from "../parts/Icon.svelte";
  import type { IconName } from "../parts/icons";
  import { APPROVAL_GUARD } from "../styles/timings";
  import Quoted from "../text/Quoted.svelte";
  import Visible from "../text/Visible.svelte";

  interface Props {
    title: string;
    icon?: IconName;
    reason?: string;
    /** The subagent that asks, if one does. */
    asker?: string;
    /** How many more wait behind this one. */
    queued?: number;
    children: Snippet<[armed: boolean]>;
  }

  const { title, icon = "shield", reason, asker, queued = 0, children }: Props = $props();
  let armed = $state(false);

  onMount(() => {
    const timer = setTimeout(() => (armed = true), APPROVAL_GUARD);
    return () => clearTimeout(timer);
  });
</script>

<div class="approval" role="dialog" aria-modal="false" tabindex="-1" aria-label={title}>
  <div class="head row">
    <h2 class="row">
      <span class="icon"><Icon name={icon} /></span><span><Visible text={title} /></span>
      {#if asker}<span class="pill tone-accent">{asker}</span>{/if}
    </h2>
    {#if queued > 0}<span class="pill">{queued} more</span>{/if}
    {#if reason}<p class="detail"><Quoted text={reason} /></p>{/if}
  </div>
  {@render children(armed)}
</div>

<style>
  .approval {
    display: flex;
    flex-direction: column;
    gap: var(--s2);
    min-height: 0;
    padding: var(--s3);
    overflow: auto;
    border: 1px solid var(--accent);
    border-radius: var(--radius-large);
    background: var(--tint);
  }

  .approval:focus-visible {
    box-shadow: 0 0 0 2px var(--accent);
  }

  /* A long reason gets a line of its own. */
  .head {
    flex-wrap: wrap;
    justify-content: space-between;
    gap: var(--s1) var(--s4);
  }

  .icon {
    color: var(--accent);
  }

  h2,
  p {
    overflow-wrap: anywhere;
  }
</style>

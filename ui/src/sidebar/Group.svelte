<!-- Some sessions under a heading. Old ones fold away, but never one that is on show or at work. -->
<script lang="ts">
  import { untrack, type Snippet } from "svelte";
  import Icon from "../parts/Icon.svelte";
  import type { IconName } from "../parts/icons";
  import { useApp } from "../state/context";
  import { grouped } from "../text/format";
  import { isBusy, type Entry, type Listed } from "./projects";
  import SessionItem from "./SessionItem.svelte";

  interface Props {
    name: string;
    icon: IconName;
    hint?: string;
    entries: Entry<Listed>[];
    /** It starts with its sessions folded away. */
    folded?: boolean;
    /** How many are shown until the user asks for more. */
    first?: number;
    now: number;
    /** Beside the heading. */
    children?: Snippet;
  }

  const { name, icon, hint, entries, folded = false, first = 8, now, children }: Props = $props();
  const app = useApp();
  const STEP = 50;

  let limit = $state(untrack(() => (folded ? 0 : first)));
  const shown = $derived(
    entries.filter(({ session }, index) => index < limit || isBusy(session) || session.id === app.current?.id),
  );
</script>

<section aria-label={name}>
  <div class="head row">
    <h2 class="grow">
      <button class="row" title={hint} aria-expanded={limit > 0} onclick={() => (limit = limit > 0 ? 0 : first)}>
        <Icon name={icon} /><span class="clip">{name}</span>
        {#if limit === 0}<span class="count figure">{grouped(entries.length)}</span>{/if}
      </button>
    </h2>
    {@render children?.()}
  </div>
  <ul class="plain">
    {#each shown as { session, depth } (session.id)}<SessionItem {session} {depth} {now} />{/each}
  </ul>
  {#if limit > 0 && shown.length < entries.length}
    <button class="older detail" onclick={() => (limit += STEP)}>Show older sessions</button>
  {/if}
</section>

<style>
  section {
    margin: var(--s2) 0 var(--s3);
  }

  .head {
    gap: 0;
    padding-right: var(--s0);
    color: var(--text-soft);
    font-size: var(--size-detail);
  }

  h2 button {
    width: 100%;
    height: var(--control);
    padding: 0 var(--s2);
    border-radius: var(--radius);
  }

  .count {
    font-weight: 400;
  }

  @media (hover: hover) {
    section:not(:hover) .head:not(:has(:global(:focus-visible))) :global(.square) {
      opacity: 0;
    }
  }

  .older {
    height: var(--control);
    padding: 0 var(--s2) 0 calc(var(--s8) - var(--s0));
    border-radius: var(--radius);
  }

  .older:hover,
  h2 button:hover {
    color: var(--text);
  }
</style>

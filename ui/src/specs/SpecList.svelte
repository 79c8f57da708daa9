<!-- Every spec of the project, with its progress. -->
<script lang="ts">
  import Icon from "../parts/Icon.svelte";
  import Placeholder from "../parts/Placeholder.svelte";
  import VirtualList from "../parts/VirtualList.svelte";
  import { call } from "../protocol/client";
  import type { SpecSummary } from "../protocol/generated";
  import { useApp } from "../state/context";
  import type { Session } from "../state/session.svelte";
  import Meter from "./Meter.svelte";
  import { standing } from "./tree";
  import { watched } from "./watched.svelte";

  const { session, onopen }: { session: Session; onopen: (name: string) => void } = $props();
  const app = useApp();
  const FEW = 8;

  const list = watched(
    app.host,
    () => session,
    () => undefined,
    async () => (await call(app.host, "_belay/spec/list", { sessionId: session.id })).specs,
  );
  let filter = $state("");
  const fitting = $derived(list.value?.filter(({ name }) => name.toLowerCase().includes(filter.trim().toLowerCase())));
</script>

<div class="head row">
  {#if filter || (list.value?.length ?? 0) > FEW}
    <input class="field" type="search" aria-label="Find a spec" placeholder="Find a spec" bind:value={filter} />
  {:else}
    <h2 class="grow">Specs</h2>
  {/if}
  <button class="button" onclick={() => (app.dialog = { kind: "newSpec", session })}>
    <Icon name="plus" size={12} />New spec
  </button>
</div>

{#if list.problem}
  <Placeholder state="failed" message={list.problem}>
    <button class="button" onclick={() => list.retry()}>Try again</button>
  </Placeholder>
{:else if !fitting}
  <Placeholder state="waiting" message="Reading the specs…" />
{:else if fitting.length === 0}
  <p class="empty soft">
    {filter
      ? "No spec has that name."
      : "No specs yet. A spec turns an idea or a bug into requirements, a design and tasks that run, and each task can be undone alone."}
  </p>
{:else}
  <VirtualList items={fitting} label="Specs" key={(spec: SpecSummary) => spec.name} estimate={() => 46}>
    {#snippet item(spec: SpecSummary)}
      <button class="spec" onclick={() => onopen(spec.name)}>
        <span class="row">
          <span class="grow clip" title={spec.name}>{spec.name}</span>
          {#if spec.busyIn}<span class="spinner" role="img" aria-label="Being worked on"></span>{/if}
          {#if spec.problems[0]}
            <span class="problem row" role="img" aria-label="Has a problem" title={spec.problems[0].cause}>
              <Icon name="alert" size={12} />
            </span>
          {/if}
          <span class="detail figure">{standing(spec)}</span>
        </span>
        <Meter done={spec.done} total={spec.total} />
      </button>
    {/snippet}
  </VirtualList>
{/if}

<style>
  .head {
    flex: none;
    padding: var(--s3) var(--s4) var(--s2);
  }

  .head .field {
    height: var(--control);
  }

  .empty {
    padding: 0 var(--s4);
  }

  .spec {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--s1);
    width: 100%;
    padding: var(--s2) var(--s4) var(--s3);
  }

  .spec:hover {
    background: var(--hover);
  }

  .problem {
    color: var(--warn);
  }
</style>

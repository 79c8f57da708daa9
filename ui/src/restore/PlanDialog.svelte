<!-- A plan's preview, from waiting for it to applying it. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import Banner from "../parts/Banner.svelte";
  import Dialog from "../parts/Dialog.svelte";
  import Placeholder from "../parts/Placeholder.svelte";
  import type { RestorePlan } from "../protocol/generated";
  import { useApp } from "../state/context";
  import PlanView from "./PlanView.svelte";
  import type { Preview } from "./preview.svelte";

  interface Props {
    preview: Preview;
    title: string;
    /** Null until there is a plan. */
    summary: string | null;
    notes: string[];
    confirm: string;
    ondone?: (done: RestorePlan) => void;
    onclose?: () => void;
    controls?: Snippet;
  }

  const { preview, title, summary, notes, confirm, ondone, onclose, controls }: Props = $props();
  const app = useApp();
  const close = (): void => (onclose ? onclose() : void (app.dialog = null));
  const STALE = "Files changed since the preview, so nothing was written. This is the new plan: check it again.";

  const warnings = $derived([...(preview.stale ? [STALE] : []), ...notes, ...(preview.plan?.notes ?? [])]);

  async function apply(): Promise<void> {
    const done = await preview.apply();
    if (!done) return;
    ondone?.(done);
    close();
  }
</script>

<Dialog
  size="wide"
  {title}
  summary={summary ?? "Nothing changes until you confirm."}
  locked={preview.applying}
  {onclose}
  {controls}
>
  {#if preview.plan}
    {#if warnings.length > 0 || preview.problem}
      <div class="notes stack">
        {#if preview.problem}<Banner message={preview.problem} />{/if}
        {#if warnings.length > 0}<Banner tone="warn" icon="info" message={warnings.join("\n")} />{/if}
      </div>
    {/if}
    {#key preview.plan}<PlanView {preview} plan={preview.plan} />{/key}
  {:else if preview.problem}
    <Placeholder state="failed" message={preview.problem}>
      <button class="button" onclick={() => preview.load(preview.target)}>Try again</button>
    </Placeholder>
  {:else}
    <Placeholder state="waiting" message="Working out what would change…" />
  {/if}

  {#snippet footer()}
    <p class="soft grow">Git history, index and stash are not touched.</p>
    {#if preview.applying}<span class="spinner" role="img" aria-label="Writing"></span>{/if}
    <button class="button large" disabled={preview.applying} onclick={close}>Cancel</button>
    <button class="button large primary" disabled={!preview.canApply} onclick={apply}>{confirm}</button>
  {/snippet}
</Dialog>

<style>
  .notes {
    gap: var(--s2);
    padding: 0 var(--s5) var(--s4);
  }
</style>

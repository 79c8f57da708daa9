<!-- The preview of a Restore, an Undo or a Redo, and the button that applies it. -->
<script lang="ts">
  import { untrack } from "svelte";
  import Banner from "../parts/Banner.svelte";
  import Dialog from "../parts/Dialog.svelte";
  import Placeholder from "../parts/Placeholder.svelte";
  import Segments from "../parts/Segments.svelte";
  import type { Scope } from "../protocol/generated";
  import { useApp } from "../state/context";
  import type { Target } from "../state/dialogs";
  import type { Session } from "../state/session.svelte";
  import { confirmLabel, summaryOf, titleOf } from "./plan";
  import PlanView from "./PlanView.svelte";
  import { Preview } from "./preview.svelte";

  const { session, target }: { session: Session; target: Target } = $props();
  const app = useApp();

  const SCOPES: [Scope, string][] = [
    ["all", "Files and conversation"],
    ["files", "Files only"],
    ["conversation", "Conversation only"],
    ["turn", "This turn’s files"],
  ];

  const preview = untrack(() => new Preview(app.host, session.id));
  // Read once: applying takes the checkpoint out of the conversation.
  const number = untrack(() => session.checkpoints.find(({ id }) => id === target.checkpointId)?.number);
  void untrack(() => preview.load(target));

  const notes = $derived([
    ...(preview.stale
      ? ["Files changed since the preview, so nothing was restored. This is the new plan: check it again."]
      : []),
    ...(session.busy ? ["The running turn will be stopped first."] : []),
    ...(preview.plan?.notes ?? []),
  ]);

  async function apply(): Promise<void> {
    const done = await preview.apply();
    if (!done) return;
    // A Redo returns the prompt that its restore put in the composer to the conversation.
    const returned = done.turnsReturned > 0 && session.checkpoints.some(({ prompt }) => prompt === session.draft.text);
    if (returned) session.draft.text = "";
    if (done.prompt) session.draft.offer(done.prompt);
    app.dialog = null;
  }
</script>

<Dialog
  size="wide"
  title={titleOf(preview.target, number)}
  summary={preview.plan ? summaryOf(preview.target, preview.plan) : "Nothing changes until you confirm."}
  locked={preview.applying}
>
  {#snippet controls()}
    {#if number && !target.path}
      <Segments
        label="What to take back"
        options={SCOPES}
        value={preview.target.scope ?? "all"}
        disabled={preview.applying}
        onchange={(scope: Scope) => preview.load({ ...target, scope })}
      />
    {/if}
  {/snippet}

  {#if preview.plan}
    {#if notes.length > 0 || preview.problem}
      <div class="notes stack">
        {#if preview.problem}<Banner message={preview.problem} />{/if}
        {#if notes.length > 0}<Banner tone="warn" icon="info" message={notes.join("\n")} />{/if}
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
    {#if preview.applying}<span class="spinner" role="img" aria-label="Restoring"></span>{/if}
    <button class="button large" disabled={preview.applying} onclick={() => (app.dialog = null)}>Cancel</button>
    <button class="button large primary" disabled={!preview.canApply} onclick={apply}>
      {confirmLabel(preview.target, preview.plan, preview.taken)}
    </button>
  {/snippet}
</Dialog>

<style>
  .notes {
    gap: var(--s2);
    padding: 0 var(--s5) var(--s4);
  }
</style>

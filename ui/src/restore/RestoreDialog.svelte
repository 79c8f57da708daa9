<!-- The preview of a Restore, an Undo or a Redo, and the button that applies it. -->
<script lang="ts">
  import { untrack } from "svelte";
  import Segments from "../parts/Segments.svelte";
  import type { RestorePlan, Scope } from "../protocol/generated";
  import { offerAttachments } from "../session/restored";
  import { useApp } from "../state/context";
  import type { Target } from "../state/dialogs";
  import type { Session } from "../state/session.svelte";
  import { confirmLabel, summaryOf, titleOf } from "./plan";
  import PlanDialog from "./PlanDialog.svelte";
  import { Preview } from "./preview.svelte";

  const { session, target, onclose }: { session: Session; target: Target; onclose?: () => void } = $props();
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

  function applied(done: RestorePlan): void {
    // A Redo returns the prompt that its restore put in the composer to the conversation.
    const returned = done.turnsReturned > 0 && session.checkpoints.some(({ prompt }) => prompt === session.draft.text);
    if (returned) session.draft.take();
    if (done.prompt) session.draft.offer(done.prompt);
    if (done.prompt !== null && target.checkpointId) void offerAttachments(app.host, session, target.checkpointId);
  }
</script>

<PlanDialog
  {preview}
  title={titleOf(preview.target, number, preview.plan)}
  summary={preview.plan && summaryOf(preview.target, preview.plan)}
  notes={session.busy ? ["The running turn will be stopped first."] : []}
  confirm={confirmLabel(preview.target, preview.plan, preview.taken)}
  ondone={applied}
  {onclose}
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
</PlanDialog>

<!-- Chooses whose changes are reviewed: the session's, one turn's, or those of the command that was asked about. -->
<script lang="ts">
  import { untrack } from "svelte";
  import { call } from "../protocol/client";
  import type { Checkpoint } from "../protocol/generated";
  import { useApp } from "../state/context";
  import type { Review } from "../state/dialogs";
  import type { Reviewing } from "./reviewing.svelte";

  const { reviewing, review }: { reviewing: Reviewing; review: Review } = $props();
  const { session } = untrack(() => reviewing);
  const LONGEST_NAME = 60;

  let checkpoints = $state.raw<Checkpoint[]>([]);
  call(useApp().host, "_belay/checkpoint/list", { sessionId: session.id }).then(
    (list) => (checkpoints = list.checkpoints),
    (error: unknown) => session.report(error),
  );

  const keyOf = (over: Review["over"]): string => `${over.checkpointId ?? ""} ${over.toolCallId ?? ""}`;
  const scopes = $derived([
    { name: "The whole session", over: {} },
    ...(review.over.toolCallId ? [{ name: review.title, over: review.over }] : []),
    ...checkpoints
      .map(({ id, prompt }, index) => ({ name: `Turn ${index + 1}: ${prompt}`, over: { checkpointId: id } }))
      .filter(({ over }) => session.effects.turn(over.checkpointId) ?? over.checkpointId === review.over.checkpointId)
      .reverse(),
  ]);
</script>

<select
  class="field"
  aria-label="Changes of"
  onchange={({ currentTarget }) => reviewing.lookOver(scopes[currentTarget.selectedIndex]?.over ?? {})}
>
  {#each scopes as { name, over } (keyOf(over))}
    <option selected={keyOf(over) === keyOf(reviewing.over)}>{name.slice(0, LONGEST_NAME)}</option>
  {/each}
</select>

<style>
  select {
    flex: 0 1 var(--pane);
  }
</style>

<!-- Waits between two phases of a spec for the user to read the document. -->
<script lang="ts">
  import { onMount } from "svelte";
  import Frame from "../approval/Frame.svelte";
  import Icon from "../parts/Icon.svelte";
  import type { Approval } from "../protocol/client";
  import { useApp } from "../state/context";
  import type { Session } from "../state/session.svelte";
  import { shown } from "./actions";
  import PhaseAnswers from "./PhaseAnswers.svelte";

  interface Props {
    session: Session;
    approval: Approval;
    name: string;
    file: string;
    onanswer: () => void;
  }

  const { session, approval, name, file, onanswer }: Props = $props();
  const app = useApp();
  const written = $derived(approval.options.some(({ kind }) => kind === "allow_once"));

  onMount(() => void shown.set(session.folder, name));
</script>

<Frame title={approval.toolCall.title ?? file} icon="file" reason={name}>
  {#snippet children(armed: boolean)}
    <div class="choices row">
      {#if written}
        <button class="button large" onclick={() => (app.dialog = { kind: "spec", session, name, file })}>
          <Icon name="file" />Read it
        </button>
      {/if}
      <PhaseAnswers {approval} {armed} {onanswer} />
    </div>
  {/snippet}
</Frame>

<style>
  .choices {
    flex-wrap: wrap;
  }
</style>

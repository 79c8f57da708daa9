<!-- For a usual build or test command: one click allows it and its kin in this project. -->
<script lang="ts">
  import { call } from "../protocol/client";
  import type { ApprovalPart, Toolchain } from "../protocol/generated";
  import { useApp } from "../state/context";
  import { Task } from "../state/task.svelte";
  import { allowToolchain, coveringToolchain } from "./toolchains";

  interface Props {
    sessionId: string;
    parts: ApprovalPart[];
    armed: boolean;
    onallowed: () => void;
  }

  const { sessionId, parts, armed, onallowed }: Props = $props();
  const app = useApp();
  const saving = new Task();
  // The approval can be answered without the offer, so a failure only leaves it out.
  const offer = $derived(
    call(app.host, "_belay/permissions/get", { sessionId }).then(
      ({ toolchains }) => coveringToolchain(toolchains, parts),
      () => undefined,
    ),
  );

  async function allow(toolchain: Toolchain): Promise<void> {
    await allowToolchain(app.host, sessionId, toolchain);
    onallowed();
  }
</script>

{#await offer then toolchain}
  {#if toolchain}
    <p class="detail">
      <button class="link" disabled={!armed || saving.busy} onclick={() => saving.run(() => allow(toolchain))}>
        Allow {toolchain.name} builds and tests in this project:
      </button>
      <code>{toolchain.patterns.join(", ")}</code>
    </p>
    {#if saving.problem}<p class="detail" role="alert">{saving.problem}</p>{/if}
  {/if}
{/await}

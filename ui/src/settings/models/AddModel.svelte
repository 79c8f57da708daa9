<!-- Another model for a saved connection, from its server's list. -->
<script lang="ts">
  import { untrack } from "svelte";
  import Banner from "../../parts/Banner.svelte";
  import { submits } from "../../parts/form";
  import type { SavedConnection } from "../../protocol/generated";
  import { useApp } from "../../state/context";
  import { reveal } from "../focus";
  import ModelFields from "./ModelFields.svelte";
  import { Setup } from "./setup.svelte";

  const { saved, ondone }: { saved: SavedConnection; ondone: () => void } = $props();
  const app = useApp();
  const setup = untrack(() => new Setup(app, saved, ondone));
  const asked = $derived(setup.server !== null || setup.naming);

  void setup.test().then(() => setup.server ?? setup.nameModel());

  const submit = submits(() => setup.connect());
</script>

<form class="stack" aria-label="Add a model" onsubmit={submit} {@attach reveal}>
  {#if asked}<ModelFields {setup} />{/if}
  {#if setup.task.problem}<Banner message={setup.task.problem} />{/if}
  <div class="row">
    <p class="detail grow" role="status">
      {#if setup.task.busy}{asked ? "Testing…" : "Asking the server for its models…"}
      {:else if setup.server?.models.length === 0}The server lists no other model.{/if}
    </p>
    <button class="button" type="button" onclick={ondone}>Cancel</button>
    <button class="button primary" disabled={setup.task.busy}>Test and add</button>
  </div>
</form>

<style>
  form {
    padding: var(--s3) var(--s4);
    border-top: var(--border);
  }
</style>

<!-- Gives a session a name of the user's own. -->
<script lang="ts">
  import { untrack } from "svelte";
  import Confirm from "../parts/Confirm.svelte";
  import { useApp } from "../state/context";
  import { arrange } from "./actions";
  import type { Listed } from "./projects";

  const { listed }: { listed: Listed } = $props();
  const app = useApp();
  let title = $state(untrack(() => listed.title ?? ""));
</script>

<Confirm
  title="Rename this session"
  label="Rename"
  ready={title.trim() !== ""}
  action={() => arrange(app, { sessionId: listed.id, title })}
>
  <label class="labelled">Name<input class="field" bind:value={title} /></label>
</Confirm>

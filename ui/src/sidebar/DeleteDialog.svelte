<!-- Asks before deleting a session. -->
<script lang="ts">
  import Confirm from "../parts/Confirm.svelte";
  import { useApp } from "../state/context";
  import { nameOf, type Listed } from "./projects";

  const { listed }: { listed: Listed } = $props();
  const app = useApp();
</script>

<Confirm
  title="Delete this session?"
  summary="“{nameOf(listed)}” and its checkpoints will be gone for good. Your files stay as they are."
  label="Delete"
  danger
  action={() => app.delete(listed.id, false)}
/>

<!-- What more there is to say about a call that did not succeed: the user's note, the rule, or the failure. -->
<script lang="ts">
  import Quoted from "../text/Quoted.svelte";
  import { remark } from "./calls";
  import type { Call } from "./rows";

  const { call }: { call: Call } = $props();
</script>

{#if call.halted === "refused"}<Quoted text={remark(call)} />{:else}{remark(call)}{/if}

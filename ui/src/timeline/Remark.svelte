<!-- What more there is to say about a call that did not succeed: the user's note, the rule, or the failure. -->
<script lang="ts">
  import { useApp } from "../state/context";
  import Quoted from "../text/Quoted.svelte";
  import { isMcp, remark } from "./calls";
  import type { Call } from "./rows";

  const { call }: { call: Call } = $props();
  const app = useApp();

  function explain(): void {
    app.dialog = {
      kind: "settings",
      section: "permissions",
      explain: isMcp(call) || call.kind === "fetch" ? undefined : call.subject,
    };
  }
</script>

{#if call.halted === "refused"}<Quoted text={remark(call)} />{#if call.deniedBy}&ensp;<button
      class="link"
      onclick={explain}
    >
      See the rule
    </button>{/if}{:else}{remark(call)}{/if}

<!-- Fetches the output and diff of an abridged call once they are to be seen, and holds them only while it is drawn. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import { messageOf } from "../protocol/client";
  import type { Session } from "../state/session.svelte";
  import type { Call } from "./rows";

  interface Props {
    session: Session;
    call: Call;
    open?: boolean;
    children: Snippet<[Call]>;
  }

  const { session, call, open, children }: Props = $props();
  const entry = $derived(open || call.diff || call.status === "failed" ? call.abridged : null);
  let whole = $state.raw<Call>();
  let problem = $state("");

  $effect(() => {
    if (entry === null || whole) return;
    problem = "";
    session.history.whole(call, entry).then(
      (read) => (whole = read),
      (error: unknown) => (problem = messageOf(error)),
    );
  });
</script>

{@render children(whole ?? (entry === null ? call : { ...call, text: "…" }))}
{#if problem}<p class="remark detail" role="alert">The rest of it could not be read. {problem}</p>{/if}

<!-- Asks before branching a new session. -->
<script lang="ts">
  import Confirm from "../parts/Confirm.svelte";
  import { call } from "../protocol/client";
  import { offerAttachments } from "../session/restored";
  import { useApp } from "../state/context";
  import type { Session } from "../state/session.svelte";
  import { count } from "../text/format";
  import type { Checkpoint } from "../timeline/rows";

  const { session, checkpoint }: { session: Session; checkpoint: Checkpoint } = $props();
  const app = useApp();
  const leftOut = $derived(count(session.checkpoints.length - checkpoint.number + 1, "turn"));

  async function rewind(): Promise<void> {
    const made = await call(app.host, "_belay/session/rewind", { sessionId: session.id, checkpointId: checkpoint.id });
    app.adopt(made);
    if (app.current) void offerAttachments(app.host, session, checkpoint.id, app.current);
  }
</script>

<Confirm
  title="Rewind to checkpoint {checkpoint.number}"
  summary="A new session branches just before this prompt, leaving out {leftOut}, with the prompt ready to edit. Your files and this session stay as they are."
  label="Rewind"
  action={rewind}
/>

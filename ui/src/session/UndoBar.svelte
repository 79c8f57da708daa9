<!-- What the last turn changed, one click from being taken back. -->
<script lang="ts">
  import { openReview } from "../changes/open";
  import Counts from "../code/Counts.svelte";
  import { totalLines } from "../changes/files";
  import Icon from "../parts/Icon.svelte";
  import type { ChangedFile } from "../protocol/generated";
  import { useApp } from "../state/context";
  import type { Session } from "../state/session.svelte";
  import { Task } from "../state/task.svelte";
  import { baseName, count } from "../text/format";
  import { undoLastTurn } from "./actions";

  const { session, files }: { session: Session; files: ChangedFile[] } = $props();
  const app = useApp();
  const undoing = new Task();
  const MOST_NAMES = 8;
  const names = $derived(files.slice(0, MOST_NAMES).map((file) => baseName(file.path)));

  function review(): void {
    const over = { checkpointId: session.checkpoints.at(-1)?.id };
    openReview(app, session, { over });
  }
</script>

<section class="lid row" aria-label="Last turn">
  <span class="title figure">{count(files.length, "file")} changed</span>
  <Counts lines={totalLines(files)} />
  <code class="detail grow clip">{names.join(", ")}{files.length > MOST_NAMES ? ", …" : ""}</code>
  <button class="button quiet" onclick={review}>Review</button>
  <button class="button" disabled={undoing.busy} onclick={() => undoing.run(() => undoLastTurn(app, session))}>
    <Icon name="undo" size={13} />Undo
  </button>
</section>

<style>
  .title {
    font-size: var(--size-detail);
    font-weight: 500;
  }

  /* A few letters of one name say nothing. */
  @container (width < 420px) {
    code {
      visibility: hidden;
    }
  }
</style>

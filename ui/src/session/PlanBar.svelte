<!-- After a turn in plan mode: one click turns the plan into work. -->
<script lang="ts">
  import type { Session } from "../state/session.svelte";
  import { Task } from "../state/task.svelte";

  const props: { session: Session; ondone: () => void } = $props();
  const starting = new Task();

  async function goAhead(mode: "supervised" | "autopilot"): Promise<void> {
    const { session, ondone } = props;
    ondone();
    if (await session.choose("mode", mode)) await session.send({ text: "Go ahead with the plan.", attachments: [] });
  }
</script>

<section class="lid row" aria-label="Plan ready">
  <span class="detail grow clip">Reply to revise the plan, or start the work.</span>
  <button class="button" onclick={() => starting.run(() => goAhead("autopilot"))}>Go ahead in autopilot</button>
  <button class="button primary" onclick={() => starting.run(() => goAhead("supervised"))}>Go ahead</button>
</section>

// The body of a function that the driver runs in the page. It leaves the means of measuring in `window.probe`.

const frame = () => new Promise(requestAnimationFrame);
/** A timer that is set in a frame's callback fires once that frame is painted. */
const painted = () => frame().then(() => new Promise((resolve) => setTimeout(resolve)));
const shows = (selector, text) => document.querySelector(selector)?.textContent.includes(text);
const until = async (holds) => {
  while (!holds()) await frame();
};

let watching = null;

window.probe = {
  turns: 0,

  /** Milliseconds from the click until the session's end is painted and it can take a prompt. */
  async open(title, ending) {
    const button = [...document.querySelectorAll("nav button")].find((it) => it.textContent.includes(title));
    await painted();
    const start = performance.now();
    button.click();
    await until(() => shows("h1", title) && shows("[aria-label=Conversation]", ending));
    await until(() => document.querySelector("[aria-label^='Mode:']"));
    await new Promise((resolve) => setTimeout(resolve));
    return performance.now() - start;
  },

  watch() {
    const times = (watching = { frames: [], keys: [], soonest: Infinity });
    onkeydown = ({ timeStamp }) => {
      times.soonest = Math.min(times.soonest, performance.now() - timeStamp);
      void painted().then(() => times.keys.push(performance.now() - timeStamp));
    };
    void (async () => {
      for (let last = await frame(); watching === times;) times.frames.push(-last + (last = await frame()));
    })();
  },

  /**
   * The milliseconds between frames, and from each key to its frame, since `watch`. A key's time is the display's, and that
   * clock is not the page's, so the key that arrived soonest counts as having arrived at once.
   */
  times() {
    const { frames, keys, soonest } = watching;
    watching = onkeydown = null;
    return { frames, keys: keys.map((key) => key - soonest) };
  },

  async play(count) {
    for (const end = this.turns + count; this.turns < end; this.turns++) {
      const field = document.querySelector("[aria-label=Prompt]");
      field.value = "Go on with it.";
      field.dispatchEvent(new Event("input", { bubbles: true }));
      await Promise.resolve();
      await until(() => document.querySelector(".composer .primary:enabled"));
      field.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
      await until(
        () => shows("[aria-label=Conversation]", `Turn ${this.turns} is done.`) && shows(".composer", "Send"),
      );
    }
  },
};

// The body of a function that the driver runs in the page. It only looks.

const [finder, selector, name] = arguments;
const parts = [...document.querySelectorAll(selector)];
const tidy = (text) => text.replace(/\s+/g, " ").trim();
const nameOf = (element) => tidy(element.ariaLabel ?? (element.labels?.[0] ?? element).innerText);

function control() {
  const usable = parts
    .flatMap((part) => [...part.querySelectorAll("a, button, input, select, summary, textarea, [role=link]")])
    .filter((element) => element.getClientRects().length > 0 && !element.matches(":disabled"));
  const found = usable.findLast((it) => nameOf(it) === name) ?? usable.findLast((it) => nameOf(it).startsWith(name));
  // A radio button is drawn as its label.
  return (found?.type === "radio" ? found.labels[0] : found) ?? null;
}

return {
  control,
  text: () => tidy(parts.map((part) => part.innerText).join(" ")),
  value: () => control()?.value ?? null,
}[finder]();

// Reads a shortcut as the platform does: matches it to a key press, and spells it for the user.

type Press = Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "metaKey" | "altKey" | "shiftKey">;

const MAC_SIGNS: Partial<Record<string, string>> = { Ctrl: "⌃", Alt: "⌥", Shift: "⇧", Cmd: "⌘" };
const KEY_SIGNS: Partial<Record<string, string>> = { ArrowUp: "↑", ArrowDown: "↓", PageUp: "PgUp", PageDown: "PgDn" };

export function isPressed(shortcut: string, press: Press, mac = onMac()): boolean {
  const { modifiers, key } = read(shortcut, mac);
  // Some layouts need Shift to type a digit or a sign.
  const anyShift = /^[^A-Z]$/.test(key) && !modifiers.includes("Shift");
  return (
    press.ctrlKey === modifiers.includes("Ctrl") &&
    press.metaKey === modifiers.includes("Cmd") &&
    press.altKey === modifiers.includes("Alt") &&
    (anyShift || press.shiftKey === modifiers.includes("Shift")) &&
    keyOf(press).toUpperCase() === key.toUpperCase()
  );
}

export function spell(shortcut: string, mac = onMac()): string {
  const { modifiers, key } = read(shortcut, mac);
  const sign = KEY_SIGNS[key] ?? key;
  if (!mac) return [...modifiers, sign].join("+");
  const held = Object.keys(MAC_SIGNS).filter((modifier) => modifiers.includes(modifier));
  return held.map((modifier) => MAC_SIGNS[modifier]).join("") + sign;
}

function read(shortcut: string, mac: boolean): { modifiers: string[]; key: string } {
  const modifiers = shortcut.replace("CmdOrCtrl", mac ? "Cmd" : "Ctrl").split(/\+(?!$)/);
  return { key: modifiers.pop() ?? "", modifiers };
}

/** On a layout with no Latin letters, a letter's key is known by its place. */
function keyOf({ key, code }: Press): string {
  return /^[^ -~]$/.test(key) && code.startsWith("Key") ? code.slice(3) : key;
}

function onMac(): boolean {
  return navigator.userAgent.includes("Mac");
}

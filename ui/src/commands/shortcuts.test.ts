import { expect, test } from "vitest";
import { isPressed, spell } from "./shortcuts";

const press = (key: string, held = {}, code = "") => ({
  ...{ key, code, ctrlKey: false, metaKey: false, altKey: false, shiftKey: false },
  ...held,
});

test("the main modifier is Command on macOS and Control elsewhere", () => {
  expect(isPressed("CmdOrCtrl+N", press("n", { metaKey: true }), true)).toBe(true);
  expect(isPressed("CmdOrCtrl+N", press("n", { ctrlKey: true }), true)).toBe(false);
  expect(isPressed("CmdOrCtrl+N", press("n", { ctrlKey: true }), false)).toBe(true);
  expect(spell("CmdOrCtrl+Shift+P", true)).toBe("⇧⌘P");
  expect(spell("CmdOrCtrl+Shift+P", false)).toBe("Ctrl+Shift+P");
});

test("further modifiers make another shortcut, so AltGr types its character", () => {
  expect(isPressed("CmdOrCtrl+F", press("F", { ctrlKey: true, shiftKey: true }), false)).toBe(false);
  expect(isPressed("CmdOrCtrl+F", press("f", { ctrlKey: true, altKey: true }), false)).toBe(false);
});

test("shortcuts work with Caps Lock and on Russian and French layouts", () => {
  expect(isPressed("CmdOrCtrl+F", press("F", { ctrlKey: true }), false)).toBe(true);
  expect(isPressed("CmdOrCtrl+F", press("а", { ctrlKey: true }, "KeyF"), false)).toBe(true);
  expect(isPressed("CmdOrCtrl+.", press(".", { ctrlKey: true, shiftKey: true }, "Comma"), false)).toBe(true);
  expect(isPressed("CmdOrCtrl++", press("+", { ctrlKey: true, shiftKey: true }), false)).toBe(true);
});

import { expect, test } from "vitest";
import { baseName, count, duration, tokens } from "./format";
import { reveal } from "./invisible";
import { Composition } from "./keys";
import { terminalText } from "./terminal";

test("invisible and direction-changing characters are named", () => {
  const shown = reveal("é\tls\u202e\u200b\u00a0\u001b\r\u{e0041} 日本\n").map(({ text, hidden }) =>
    hidden ? `<${text}>` : text,
  );
  expect(shown.join("")).toBe("é\tls<U+202E><U+200B><U+00A0><U+001B><CR><U+E0041> 日本\n");
});

test("the Enter that confirms a candidate belongs to the input method, and the next does not", () => {
  const composition = new Composition();
  expect(composition.owns({ isComposing: true, timeStamp: 900 })).toBe(true);
  composition.end({ timeStamp: 1000 });
  // WebKit stamps that key earlier than the end of the composition, which it follows.
  expect(composition.owns({ isComposing: false, timeStamp: 995 })).toBe(true);
  expect(composition.owns({ isComposing: false, timeStamp: 1030 })).toBe(false);
  composition.end({ timeStamp: 2000 });
  expect(composition.owns({ isComposing: false, timeStamp: 2300 })).toBe(false);
});

test("output loses its colours and its overwritten progress", () => {
  expect(terminalText("\u001b[32mok\u001b[0m\r\n10%\r100%\n")).toBe("ok\n100%");
});

test("figures read naturally", () => {
  expect([count(1, "file"), count(4212, "file"), tokens(76_240), tokens(999_999), duration(61_500)]).toEqual([
    "1 file",
    "4,212 files",
    "76.2k",
    "1M",
    "1 min 1 s",
  ]);
  expect(["/a/b/", "C:\\a\\b", "/"].map(baseName)).toEqual(["b", "b", "/"]);
});

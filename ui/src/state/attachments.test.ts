import { expect, test } from "vitest";
import { attachedPath, blocksOf } from "./attachments";

test.each([
  ["/my sums é#1", "src/a?.ts", "src/a?.ts", "file", "file:///my%20sums%20%C3%A9%231/src/a%3F.ts"],
  ["/p", "a\\b/", "a\\b/", "folder", "file:///p/a%5Cb/"],
  ["/", "etc/hosts", "etc/hosts", "file", "file:///etc/hosts"],
  ["/p", "/p2/Shot.PNG", "/p2/Shot.PNG", "image", "file:///p2/Shot.PNG"],
  ["C:\\My work", "src/a.ts", "src/a.ts", "file", "file:///C:/My%20work/src/a.ts"],
  ["C:\\work", "\\\\nas\\share\\a.txt", "\\\\nas\\share\\a.txt", "file", "file://nas/share/a.txt"],
])("in %s, %s", (folder, path, name, kind, uri) => {
  const attached = attachedPath(folder, path);
  expect(attached.kind).toBe(kind);
  expect(blocksOf({ text: "", attachments: [attached] })).toEqual([{ type: "resource_link", name, uri }]);
});

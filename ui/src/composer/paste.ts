// What a paste attaches: its images, or its text if that is long.

import type { Attached } from "../state/attachments";
import { count } from "../text/format";

const MOST_INLINE = { characters: 4000, lines: 40 };
/** The harness's limit. A far larger image would not fit a message, and such a message gets no answer. */
const MOST_IMAGE_BYTES = 32 << 20;

/** Null if it is short enough to stand in the prompt. */
export function pastedText(text: string): Attached | null {
  const lines = text.trimEnd().split("\n").length;
  if (text.length <= MOST_INLINE.characters && lines <= MOST_INLINE.lines) return null;
  return { name: `Pasted text, ${count(lines, "line")}`, kind: "file", text };
}

/** None if the paste holds text: a spreadsheet copies a picture of its cells too. */
export async function pastedImages(pasted: DataTransfer): Promise<Attached[]> {
  if (pasted.getData("text/plain")) return [];
  const images = pasted.files.length > 0 ? [...pasted.files] : await clipboardImages();
  return Promise.all(images.filter((image) => image.type.startsWith("image/")).map(encode));
}

/** WebKitGTK leaves images out of the event, but lets the page read the clipboard during it. */
async function clipboardImages(): Promise<Blob[]> {
  const items = await navigator.clipboard.read();
  return Promise.all(items.filter((item) => item.types.includes("image/png")).map((item) => item.getType("image/png")));
}

function encode(image: Blob): Promise<Attached> {
  if (image.size > MOST_IMAGE_BYTES) return Promise.reject(new Error("The pasted image is larger than 32 MB."));
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onerror = () => reject(new Error("The pasted image could not be read."));
    reader.onload = () => {
      const url = reader.result as string;
      resolve({ name: "Pasted image", kind: "image", mimeType: image.type, data: url.slice(url.indexOf(",") + 1) });
    };
    reader.readAsDataURL(image);
  });
}

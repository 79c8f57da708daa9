// Finds the characters that could make a command or a diff look like something that it is not.

const HIDDEN = /((?![\n\t ])[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/u;

interface Piece {
  text: string;
  /** `text` names a character that is not drawn as itself. */
  hidden: boolean;
}

export function reveal(text: string): Piece[] {
  return text
    .split(HIDDEN)
    .map((part, index) => (index % 2 ? { text: nameOf(part), hidden: true } : { text: part, hidden: false }))
    .filter((piece) => piece.text);
}

export function hasHidden(text: string): boolean {
  return HIDDEN.test(text);
}

function nameOf(character: string): string {
  if (character === "\r") return "CR";
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;
}

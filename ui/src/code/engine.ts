// Importing this, and not the whole package, leaves its bundled grammars out of the chunk.

export { createLowlight } from "lowlight";

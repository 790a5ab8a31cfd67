// The user's files: reading them from disk, and saving new ones.

import { byId } from "./dom.js";

export class ChangedFileError extends Error {
  constructor(file) {
    super(`${file.name} has changed or moved since you chose it. Choose it again.`);
  }
}

/** Resolves to the file that the user picks. If they pick none, it fails as an abort does. */
export function chooseFile() {
  const input = byId("day-file");
  input.value = ""; // or the same file, once mended, could not be chosen again
  input.click();
  return new Promise((resolve, reject) => {
    input.onchange = () => resolve(input.files[0]);
    input.oncancel = () => reject(new DOMException("No file was chosen.", "AbortError"));
  });
}

/** A browser lets a page read a file only as it was when the user chose it. */
export async function bytesOf(file) {
  try {
    return await file.arrayBuffer();
  } catch {
    throw new ChangedFileError(file);
  }
}

export function saveFile(name, blob) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(blob);
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

/** A file to convert. */
export interface InputFile {
  /** As the user would write it. */
  path: string;
  /** From the root, with forward slashes. Files that refer to each other are found by this. */
  absolutePath: string;
  text: string;
  /** The bytes of a new text in this file's encoding. */
  encode: (text: string) => Uint8Array;
  /** Whether it was found in a folder, so that nobody has said that it is the package's. */
  isFound: boolean;
}

/** A text that is in no file of its own. */
export function inputOfText(name: string, text: string): InputFile {
  const encode = (edited: string): Uint8Array => new TextEncoder().encode(edited);
  return { path: name, absolutePath: name, text, encode, isFound: false };
}

export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

export function fileNameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** Follows a relative path, such as one in a kustomization, from a folder. */
export function resolveFrom(folder: string, relative: string): string {
  const parts = folder.split("/");
  for (const part of relative.split("/")) {
    if (part === "..") parts.pop();
    else if (part !== "." && part !== "") parts.push(part);
  }
  return parts.join("/");
}

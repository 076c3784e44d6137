import { join } from "node:path";
import type { OpenPackage } from "../../definitions/package.js";
import { readTextFile } from "../../definitions/text-file.js";
import { CozyschemaError } from "../../errors/errors.js";
import { listFolder } from "../files/list-folder.js";
import { isViewFile, readViewFile, type ViewFile } from "./view-file.js";

export function viewPath(dir: string, version: string): string {
  return join(dir, "api", "views", `${version}.yaml`);
}

/** The text of each file in api/views, by its path. */
export async function readViewTexts(dir: string): Promise<Map<string, string>> {
  const folder = join(dir, "api", "views");
  const names = (await listFolder(folder)).filter((name) => isViewFile(`api/views/${name}`));
  const texts = new Map<string, string>();
  for (const name of names) {
    const file = join(folder, name);
    if (name.endsWith(".yml") && names.includes(name.replace(/yml$/, "yaml"))) {
      throw new CozyschemaError("invalid-package", "this version has two views; remove one", { location: { file } });
    }
    texts.set(file, (await readTextFile(file))?.text ?? "");
  }
  return texts;
}

/** A package's views, oldest version first. Throws for one that cannot be read. `added` are not on disk yet. */
export async function readViews(pkg: OpenPackage, added: ReadonlyMap<string, string> = new Map()): Promise<ViewFile[]> {
  const texts = new Map([...(await readViewTexts(pkg.dir)), ...added]);
  const views = [...texts].map(([file, text]) => readViewFile(text, file, pkg));
  return pkg.converter.versions.flatMap((version) => views.filter((view) => view.version === version));
}

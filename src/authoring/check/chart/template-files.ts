import { statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { listFolder } from "../../files/list-folder.js";

/** The texts of a chart's templates, by their paths in the chart, such as `templates/db.yaml`. */
export async function readTemplates(chartDir: string): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  for (const name of await listFolder(join(chartDir, "templates"))) {
    const file = join(chartDir, "templates", name);
    if (statSync(file, { throwIfNoEntry: false })?.isFile())
      texts.set(`templates/${name}`, await readFile(file, "utf8"));
  }
  return texts;
}

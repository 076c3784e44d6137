import { join } from "node:path";
import { type FileChange, writeFiles } from "../../authoring/files/write-files.js";
import { openPackage } from "../../definitions/package.js";
import { isPackageFile } from "../../definitions/package-source.js";
import { readTextFile } from "../../definitions/text-file.js";
import { CozyschemaError } from "../../errors/errors.js";
import { htmlPage, readAsset } from "./assets.js";
import { PackageFolder } from "./package-folder.js";

const GENERATOR = '<meta name="generator" content="cozyschema">';
/** It allows no connection and no form, so the browser itself sees to it that nothing leaves the page. */
const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; base-uri 'none'; form-action 'none'";

/**
 * Writes a site that converts files in the browser, and gives the paths that it wrote. The site holds the package's
 * schemas and its values.yaml, and none of its samples.
 */
export async function exportSite(dir: string, out: string): Promise<string[]> {
  await openPackage(dir);
  const index = join(out, "index.html");
  const present = await readTextFile(index);
  if (present && !present.text.includes(GENERATOR)) {
    throw new CozyschemaError("file", "is not ours to replace; export to another folder", {
      location: { file: index },
    });
  }

  const { files } = await new PackageFolder(dir).read();
  const texts = Object.fromEntries(
    files.filter(({ path }) => isPackageFile(path)).map(({ path, text }) => [path, text]),
  );
  // With no "<" in it, no text can end the element that holds it.
  const data = JSON.stringify(texts).replaceAll("<", "\\u003c");
  const html = htmlPage({
    head: [
      `<meta http-equiv="Content-Security-Policy" content="${POLICY}">`,
      GENERATOR,
      '<link rel="stylesheet" href="cozyschema.css">',
    ].join("\n"),
    body: [
      '<div id="root"></div>',
      `<script type="application/json" id="package">${data}</script>`,
      '<script src="cozyschema.js"></script>',
    ].join("\n"),
  });
  const changes: FileChange[] = [
    { path: index, content: html },
    { path: join(out, "cozyschema.js"), content: await readAsset("site.js") },
    { path: join(out, "cozyschema.css"), content: await readAsset("site.css") },
    { path: join(out, "cozyschema-licenses.txt"), content: await readAsset("licenses.txt") },
  ];
  await writeFiles(changes);
  return changes.map(({ path }) => path);
}

import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { CozyschemaError } from "../../errors/errors.js";

/** One of the files that scripts/browser.js builds. */
export async function readAsset(name: string): Promise<Uint8Array> {
  // A package can name itself, which finds its folder wherever this code has been bundled to.
  const root = dirname(createRequire(import.meta.url).resolve("cozyschema/package.json"));
  const file = join(root, "dist", "browser", name);
  return readFile(file).catch((cause: unknown) => {
    throw new CozyschemaError("file", "is not built; run npm run build", { location: { file }, cause });
  });
}

/** The frame of a page. `head` and `body` are HTML, in which no user's text may stand unescaped. */
export function htmlPage({ head, body }: { head: string; body: string }): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
${head}
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>cozyschema</title>
<link rel="icon" href="data:,">
</head>
<body>
<noscript>This page needs JavaScript.</noscript>
${body}
</body>
</html>
`;
}

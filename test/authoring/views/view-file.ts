/** An ApplicationView of the package `shop`. The lines of `body` go into its spec, from line 6. */
export function viewFile(version: string, body: string) {
  const head = `apiVersion: cozystack.io/v1\nkind: ApplicationView\nmetadata: { name: shop }\nspec:\n  version: ${version}\n`;
  return `${head}${body.replace(/^(?=.)/gm, "  ")}\n`;
}

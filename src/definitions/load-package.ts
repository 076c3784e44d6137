import { openPackage } from "./package.js";
import { type Package, publicPackage } from "./public-package.js";

export type { Package };

/** Reads and compiles the ApplicationSchemas in `dir/api`. */
export async function loadPackage(dir: string): Promise<Package> {
  return publicPackage((await openPackage(dir)).converter);
}

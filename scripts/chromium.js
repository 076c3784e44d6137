// Starts the browser for the page's tests and for the manual's pictures.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

/** The program that CHROMIUM names, or else a Chromium on PATH. */
export function findChromium() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const onPath = ["chromium", "chromium-browser"].flatMap((name) => folders.map((folder) => join(folder, name)));
  return process.env.CHROMIUM || onPath.find(existsSync);
}

/** A headless browser with a new profile, which resolves no name and so reaches nothing but loopback. */
export function launchChromium() {
  const executablePath = findChromium();
  if (executablePath === undefined) throw new Error("Chromium not found: install it, or name it in CHROMIUM");
  const args = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ];
  return chromium.launch({ executablePath, args });
}

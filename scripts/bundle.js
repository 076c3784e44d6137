// Joins the compiled command line into a few files. Node takes longer to load 250 modules than to convert a file.
import { build } from "esbuild";

await build({
  // The pool of worker threads looks for its two modules beside itself.
  entryPoints: {
    main: "dist/cli/main.js",
    worker: "dist/server/work/worker.js",
    "webhook-worker": "dist/webhook/worker.js",
  },
  // As deep as dist/cli, so that the way to package.json is the same.
  outdir: "dist/bundle",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  packages: "external",
  logLevel: "warning",
});

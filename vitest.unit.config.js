import { defineConfig } from "vitest/config";
import everything from "./vitest.config.js";

// The tests that run in one process, from the source: no build, no cluster, no helm and no browser.
export default defineConfig({
  test: {
    ...everything.test,
    include: [
      "test/{apimachinery,cel,conformance,conversion,docs,host,kube,schema,template,values,view}/**/*.test.ts",
      "test/authoring/diff/{compare-schemas,suggest}.test.ts",
      "test/authoring/files.test.ts",
      "test/definitions/{kept-versions,package}.test.ts",
      "test/migration/{controller,originals,window}.test.ts",
      "test/relations/{kinds,readiness}.test.ts",
      "test/releases/mirrored-store.test.ts",
      "test/support/without-shared.test.ts",
      "test/webhook/review.test.ts",
    ],
    // These need other programs, or are slow on purpose.
    exclude: ["**/{cluster,helm,record,limits,size}.test.ts", "**/*.property.test.ts"],
    // A test that asks for another program fails, so that none slips in.
    env: { COZYSCHEMA_UNIT_TESTS: "1" },
    // The source is loaded once, and not again for each file.
    isolate: false,
    maxWorkers: "100%",
  },
});

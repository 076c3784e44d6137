import { builtinModules } from "node:module";
import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

// The folders of src/, top to bottom. A folder imports only from the rows below its own.
const rows = [
  ["cli"],
  ["ui"],
  ["server", "webhook", "migration", "authoring", "relations"],
  ["releases"],
  ["definitions"],
  ["kube"],
  ["conversion", "view"],
  ["template", "schema"],
  ["cel"],
  ["apimachinery"],
  ["values"],
  ["go"],
  ["host"],
  ["errors"],
];
// These also run in a browser. They do no I/O, and what they need of the runtime comes from host/.
const portable = ["conversion", "view", "template", "schema", "cel", "apimachinery", "values", "go", "errors"];
const nodeGlobals = ["Buffer", "process", "require", "global", "setImmediate"];

const importDirection = rows.flatMap((row, index) =>
  row.map((folder) => {
    const notBelow = rows.slice(0, index + 1).flatMap((names) => names.filter((name) => name !== folder));
    const patterns = [];
    if (notBelow.length > 0) {
      patterns.push({
        regex: `^(\\.\\./)+(${notBelow.join("|")})/`,
        message: `${folder}/ imports only from the folders below it; see docs/architecture.md.`,
      });
    }
    const rules = { "no-restricted-imports": ["error", { patterns }] };
    if (portable.includes(folder)) {
      const message = `${folder}/ also runs in a browser; use host/.`;
      patterns.push({ regex: `^(node:|(${builtinModules.join("|")})$)`, message });
      rules["no-restricted-globals"] = ["error", ...nodeGlobals.map((name) => ({ name, message }))];
      rules["@typescript-eslint/no-restricted-types"] = ["error", { types: { Buffer: { message } } }];
      rules["no-eval"] = "error";
    }
    return { files: [`src/${folder}/**/*.{ts,tsx}`], rules };
  }),
);

export default defineConfig(
  { ignores: ["dist", ".cozyschema", "**/fixtures"] },
  { languageOptions: { globals: globals.node } },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    files: ["src/**/*.{ts,tsx}"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      eqeqeq: "error",
      "no-console": "error",
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/no-non-null-assertion": "error",
      "@typescript-eslint/switch-exhaustiveness-check": ["error", { considerDefaultExhaustiveForUnions: true }],
    },
  },
  importDirection,
);

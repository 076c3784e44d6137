import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

// The folders of src/, top to bottom. A folder imports only from the rows below its own.
const rows = [
  ["cli"],
  ["server", "webhook", "migration", "authoring", "relations"],
  ["releases"],
  ["definitions"],
  ["kube"],
  ["conversion"],
  ["template", "schema"],
  ["cel"],
  ["values"],
];
const firstPureRow = rows.findIndex((row) => row.includes("conversion"));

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
    if (index >= firstPureRow) {
      patterns.push({
        regex: "^(node:)?(fs|net|tls|dns|https?|http2|os|child_process|process|timers)(/|$)",
        message: `${folder}/ does no I/O.`,
      });
    }
    return { files: [`src/${folder}/**/*.ts`], rules: { "no-restricted-imports": ["error", { patterns }] } };
  }),
);

export default defineConfig(
  { ignores: ["dist", ".cozyschema", "**/fixtures"] },
  { languageOptions: { globals: globals.node } },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    files: ["src/**/*.ts"],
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

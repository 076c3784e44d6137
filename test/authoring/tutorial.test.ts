import { chmodSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { repository, scratchFolder } from "../support/files.js";
import { describeWith } from "../support/programs.js";
import { cozyschemaBin, run } from "../support/run.js";
import { withHelm } from "./packages.js";

describeWith(["helm"], "the tutorial", () => {
  test("runs as written, and prints what it shows", async () => {
    const tools = scratchFolder({
      cozyschema: `#!/bin/sh\nexec "${process.execPath}" "${cozyschemaBin}" "$@"\n`,
      gitconfig: "[user]\nname = Test\nemail = test@example.com\n",
    });
    chmodSync(join(tools, "cozyschema"), 0o755);
    const env = { PATH: tools + delimiter + withHelm().PATH, GIT_CONFIG_GLOBAL: join(tools, "gitconfig") };
    const cwd = scratchFolder();
    const blocks = [
      ...readFileSync(join(repository, "docs/tutorial.md"), "utf8").matchAll(/^```(sh|text)\n([^]*?)^```/gm),
    ];
    expect(blocks.length).toBeGreaterThan(10);

    let output = "";
    for (const [, language, text] of blocks) {
      if (language === "text") {
        expect(output).toContain(text.trimEnd());
        continue;
      }
      const { code, stdout, stderr } = await run("sh", ["-ec", text], { cwd, env });
      output = stdout + stderr;
      expect(code, output).toBe(0);
    }
  });
});

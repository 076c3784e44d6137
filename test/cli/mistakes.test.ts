import { join } from "node:path";
import { expect, test } from "vitest";
import { repository, scratchFolder } from "../support/files.js";
import { freePort } from "../support/process.js";
import { cozyschema } from "../support/run.js";

const examples = join(repository, "examples");

test.each([
  ["init nosuch", "nosuch: no such folder"],
  ["build nosuch", "nosuch: no such folder"],
  ["diff postgres/api", "name the package that holds it: postgres"],
  ["convert postgres/values.yaml postgres", "postgres/values.yaml: is a file; name the package"],
  ["types .", "api: not found; a package keeps its ApplicationSchemas there, and `cozyschema init` writes the first"],
  ["check postgres --count=1 -f nosuch.yaml", "nosuch.yaml: error: no such file"],
])("%s says what is wrong with the path", async (line, message) => {
  const { code, stdout, stderr } = await cozyschema(line.split(" "), { cwd: examples });
  expect({ code, output: stdout + stderr }).toEqual({ code: 1, output: expect.stringContaining(message) });
});

test.each([
  "serve --bind-address=127.0.0.1",
  "status",
  "migrate",
  "components web",
  "tree deploy/web",
  "label cm/a --parent=deploy/web",
])("%s names a cluster that it cannot reach, in one line", async (line) => {
  const server = `https://127.0.0.1:${await freePort()}`;
  const config = JSON.stringify({
    "current-context": "down",
    clusters: [{ name: "down", cluster: { server } }],
    contexts: [{ name: "down", context: { cluster: "down" } }],
  });
  const { code, stderr } = await cozyschema([...line.split(" "), "--kubeconfig=config"], {
    cwd: scratchFolder({ config }),
  });
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(`^error: cannot reach ${server}: .*\n$`) });
});

test("a short flag takes its value after =, as with kubectl", async () => {
  const { stdout } = await cozyschema(["crds", "-o=json"]);
  expect(JSON.parse(stdout).kind).toBe("List");
});

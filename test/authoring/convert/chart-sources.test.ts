import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { formatYaml } from "../../../src/authoring/files/format-yaml.js";
import { parseValues } from "../../../src/values/yaml/index.js";
import { repository } from "../../support/files.js";
import { describeWith, programPath } from "../../support/programs.js";
import { run } from "../../support/run.js";
import { withHelm, write } from "../packages.js";
import { shopFolder } from "./shop.js";

const files = { "v.yaml": "size: 2Gi\n" };
const converted = { code: 0, stdout: "disk: 2Gi\n", stderr: "" };

/** Helm keeps its repositories and plugins in the test's own folder. */
const helmHome = (cwd) => ({
  ...withHelm(),
  ...Object.fromEntries(["CONFIG", "CACHE", "DATA"].map((part) => [`HELM_${part}_HOME`, join(cwd, "helm", part)])),
});

async function serveFolder(folder) {
  const server = createServer((request, response) => {
    const isThere = /^\/(index\.yaml|shop-1\.2\.3\.tgz)$/.test(request.url);
    response.writeHead(isThere ? 200 : 404).end(isThere ? readFileSync(join(folder, request.url)) : "");
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

describeWith(["helm"], "the chart", () => {
  test("may be an archive, which must have api/", async () => {
    const shop = shopFolder({ ...files, "broken.tgz": "not an archive" });
    await shop.helm("package", "shop");
    await shop.helm("package", "old", "--destination", "older");
    expect(await shop.cozyschema("convert shop-1.2.3.tgz v.yaml --sparse")).toEqual(converted);
    expect((await shop.cozyschema("convert older/shop-1.2.3.tgz v.yaml")).stderr).toContain("has no api/ folder");
    expect((await shop.cozyschema("convert broken.tgz v.yaml")).stderr).toContain("is not the archive of a chart");
  });

  test("may be in a repository", async () => {
    const shop = shopFolder(files);
    const [env, url] = [helmHome(shop.cwd), await serveFolder(shop.cwd)];
    await shop.helm("package", "shop");
    await shop.helm("repo", "index", ".");
    await run(programPath("helm"), ["repo", "add", "ours", url], { env });
    for (const chart of ["ours/shop", `shop --repo ${url} --chart-version 1.2.3`, `${url}/shop-1.2.3.tgz`]) {
      expect(await shop.cozyschema(`convert ${chart} v.yaml --sparse`, { env })).toEqual(converted);
    }
    expect(await shop.cozyschema("convert ours/shop v.yaml --chart-version 9.0.0", { env })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("ours/shop: no such folder or file, and it cannot be pulled"),
    });
  });

  test("converts an installed release's values, as a plugin of Helm", async () => {
    const shop = shopFolder({});
    const chart = { metadata: { apiVersion: "v2", name: "shop", version: "1.0.0" } };
    const release = {
      name: "a",
      namespace: "retail",
      version: 1,
      info: { status: "deployed" },
      chart,
      config: { size: "2Gi" },
    };
    write(shop.cwd, { "releases.yaml": formatYaml([release]) });
    const env = {
      ...helmHome(shop.cwd),
      HELM_DRIVER: "memory",
      HELM_MEMORY_DRIVER_DATA: join(shop.cwd, "releases.yaml"),
    };
    const helm = (line) => run(programPath("helm"), line.split(" "), { cwd: shop.cwd, env });
    expect(await helm(`plugin install ${repository}`)).toMatchObject({ code: 0 });
    expect(await helm("cozyschema convert shop --release a -n retail")).toEqual(converted);
    expect(await helm("cozyschema convert shop --release b -n retail")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("release: not found"),
    });
  });
});

test("the plugin has the package's version", () => {
  const versionIn = (name) => parseValues(readFileSync(join(repository, name), "utf8")).version;
  expect(versionIn("plugin.yaml")).toBe(versionIn("package.json"));
});

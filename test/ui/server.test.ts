import { mkdirSync, symlinkSync } from "node:fs";
import { request } from "node:http";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { withDisk, withSaved } from "../../src/ui/drafts.js";
import { startUiServer } from "../../src/ui/server/server.js";
import { contentsOf, write } from "../authoring/packages.js";
import { scratchFolder } from "../support/files.js";
import { startCozyschema } from "../support/process.js";
import { cozyschema } from "../support/run.js";
import { addressOf } from "./browser.js";
import { SHOP, shop } from "./shop.js";

async function serve(dir) {
  const server = await startUiServer(dir, {});
  onTestFinished(() => server.close());
  const { port, hash } = new URL(server.url);
  const authorization = `Bearer ${hash.replace("#token=", "")}`;
  const ask = ({ path = "/api/files", method = "GET", headers = {}, body = undefined } = {}) =>
    new Promise((resolve, reject) => {
      const options = { host: "127.0.0.1", port, path, method, headers: { authorization, ...headers } };
      request(options, async (response) =>
        resolve({ ...response, headers: response.headers, body: await text(response) }),
      )
        .on("error", reject)
        .end(body);
    });
  const save = (...edits) => ask({ method: "PUT", body: JSON.stringify(edits) });
  const file = async (wanted) => JSON.parse((await ask()).body).files.find(({ path }) => path === wanted);
  return { ask, save, file };
}

test("the files take the token, and every answer the right Host and Origin", async () => {
  const { ask } = await serve(shop());
  const statusOf = async (options) => (await ask(options)).statusCode;
  expect(await statusOf()).toBe(200);
  expect(await statusOf({ headers: { authorization: "" } })).toBe(401);
  expect(await statusOf({ headers: { authorization: `Bearer ${"a".repeat(32)}` }, method: "PUT" })).toBe(401);
  expect(await statusOf({ headers: { host: "shop.example" }, path: "/" })).toBe(403);
  expect(await statusOf({ headers: { host: "localhost.shop.example" } })).toBe(403);
  expect(await statusOf({ headers: { origin: "http://shop.example" } })).toBe(403);
  expect(await statusOf({ headers: { origin: "null" } })).toBe(403);
  expect(await statusOf({ path: "/../package.json" })).toBe(404);
  expect(await statusOf({ method: "DELETE" })).toBe(405);
  expect(await statusOf({ method: "PUT", body: "[null" })).toBe(400);
});

test("the page has a strict content security policy", async () => {
  const { ask } = await serve(shop());
  const policy = (await ask({ path: "/" })).headers["content-security-policy"];
  expect(policy).toMatch(/^default-src 'none'; script-src 'self'; /);
  expect(policy).not.toMatch(/unsafe|\*/);
});

test("only the package's own files are written, and all of a save or none", async () => {
  const dir = shop();
  write(dirname(dir), { "outside/v1.yaml": "mine\n" });
  symlinkSync(join(dirname(dir), "outside"), join(dir, "api/views"));
  const before = contentsOf(dirname(dir));
  const { save } = await serve(dir);
  const fine = { path: "api/samples/v1/new.yaml", text: "", base: null };
  const refused = [
    "../x.yaml",
    "api/../x.yaml",
    "api/samples/v1/../../../x.yaml",
    "api/..\\x.yaml",
    "templates/x.yaml",
    "Chart.yaml",
    "api/x.sh",
    "api/views/v2.yaml",
  ];
  for (const path of refused) expect((await save(fine, { path, text: "x", base: null })).statusCode, path).toBe(403);
  expect((await save(fine, { path: "api/v1.yaml", text: "x", base: null })).statusCode).toBe(409);
  expect(contentsOf(dirname(dir))).toEqual(before);
});

test("of two saves from one revision, the second is refused", async () => {
  const { save, file } = await serve(shop());
  const { path, revision } = await file("api/v1.yaml");
  const answers = await Promise.all(["a", "b"].map((content) => save({ path, text: content, base: revision })));
  expect(answers.map(({ statusCode }) => statusCode).sort()).toEqual([200, 409]);
});

test("a save keeps the ending of each line", async () => {
  const path = "api/samples/v1/mixed.yaml";
  const dir = shop({ [path]: "a: 1\r\nb: 2\nc: 3\r\nd: 4" });
  const { save, file } = await serve(dir);
  const { text: shown, revision } = await file(path);
  await save({ path, text: shown.replace("c: 3", "c: 33\nnew: 0"), base: revision });
  expect(contentsOf(dir)[path]).toBe("a: 1\r\nb: 2\nc: 33\r\nnew: 0\r\nd: 4");
});

test("a file that cannot be read is named, and the others are served", async () => {
  const dir = shop({ "api/samples/v1/latin1.yaml": Buffer.from("a: \xe9\n", "latin1") });
  mkdirSync(join(dir, "api/folder.yaml"));
  const { files, unreadable } = JSON.parse((await (await serve(dir)).ask()).body);
  expect(unreadable).toEqual([expect.stringContaining("folder.yaml"), expect.stringContaining("not valid UTF-8")]);
  expect(files.map(({ path }) => path).sort()).toEqual(Object.keys(SHOP).slice(1).sort());
});

test("a folder that is no package is refused at once", async () => {
  expect(await cozyschema(["ui", scratchFolder()])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("cozyschema init"),
  });
});

test("`dev --ui` prints the page's address too, and stops with it", async () => {
  const dev = startCozyschema(["dev", shop(), "--ui", "--port=0", "--state", scratchFolder()]);
  onTestFinished(() => dev.stop());
  expect((await fetch(await addressOf(dev))).status).toBe(200);
  expect(await dev.stop()).toEqual({ code: 0, signal: null });
});

const onDisk = (content) => ({ path: "a", text: content, revision: content });

test("what is typed during a save stays as an edit", () => {
  const typedOn = new Map([["a", { text: "1\n2\n3\n", base: onDisk("1\n") }]]);
  const drafts = withSaved(typedOn, [{ path: "a", text: "1\n2\n", base: "1\n" }], [onDisk("1\n2\n")]);
  expect(drafts.get("a")).toEqual({ text: "1\n2\n3\n", base: onDisk("1\n2\n") });
});

test("an edited file that is removed stays in the page, and one that was not edited goes", () => {
  const drafts = (content) => new Map([["a", { text: content, base: onDisk("1\n") }]]);
  expect(withDisk(drafts("2\n"), []).get("a")).toMatchObject({ text: "2\n", conflict: null });
  expect(withDisk(drafts("1\n"), []).size).toBe(0);
});

import { X509Certificate } from "node:crypto";
import { afterEach, expect, test, vi } from "vitest";
import { type Certificates, rotate } from "../../src/server/cluster/certificate-rotation.js";

const hosts = ["cozyschema.default.svc", "localhost"];
const [MINUTE, DAY] = [60_000, 86_400_000];

afterEach(() => vi.useRealTimers());

const pass = (ms: number) => vi.setSystemTime(Date.now() + ms);
const authoritiesOf = ({ caBundle }: Certificates) =>
  caBundle.split(/(?=-----BEGIN)/).map((pem) => new X509Certificate(pem));
const trusts = (state: Certificates, { serving }: Certificates) => {
  return authoritiesOf(state).some(({ publicKey }) => new X509Certificate(serving.certificate).verify(publicKey));
};

test("each state trusts what the one before and the one after serve, and old authorities go", async () => {
  let state = await rotate(undefined, hosts);
  for (let year = 0; year < 3; year++) {
    pass(200 * DAY);
    expect(await rotate(state, hosts)).toBe(state);
    pass(80 * DAY);
    const staged = await rotate(state, hosts);
    expect(staged.serving).toEqual(state.serving);
    pass(9 * MINUTE);
    expect(await rotate(staged, hosts)).toBe(staged);
    pass(2 * MINUTE);
    const promoted = await rotate(staged, hosts);
    expect(promoted.serving).not.toEqual(state.serving);
    expect([trusts(staged, state), trusts(staged, promoted), trusts(promoted, state)]).toEqual([true, true, true]);
    expect(authoritiesOf(promoted)).toHaveLength(2);
    state = promoted;
  }
});

test.each([
  ["has expired", (state) => (pass(400 * DAY), state)],
  ["is damaged", (state) => ({ ...state, serving: { ...state.serving, key: "" } })],
  ["has lost its authority", (state) => ({ ...state, caBundle: "nonsense" })],
  ["names another Service", () => rotate(undefined, ["other.default.svc"])],
])("a certificate that %s is replaced at once", async (_, spoil) => {
  const spoiled = await spoil(await rotate(undefined, hosts));
  const state = await rotate(spoiled, hosts);
  expect(state.serving.certificate).not.toBe(spoiled.serving.certificate);
  expect(trusts(state, state)).toBe(true);
  expect(await rotate(state, hosts)).toBe(state);
});

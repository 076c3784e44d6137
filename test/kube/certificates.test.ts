import { X509Certificate } from "node:crypto";
import { expect, test } from "vitest";
import { createAuthority, isCertificateUsable, issueCertificate } from "../../src/kube/certificates.js";

test("a serving certificate is usable for its own names, until it nears its end", async () => {
  const authority = await createAuthority("ca");
  const hosts = ["api.cozy-system.svc", "127.0.0.1", "::1"];
  const pair = await issueCertificate(authority, { commonName: "api", hosts, days: 30 });
  expect(new X509Certificate(pair.certificate).verify(new X509Certificate(authority.certificate).publicKey)).toBe(true);
  expect(isCertificateUsable(pair, { hosts, days: 29 })).toBe(true);
  expect(isCertificateUsable(pair, { hosts, days: 31 })).toBe(false);
  expect(isCertificateUsable(pair, { hosts: ["api"], days: 1 })).toBe(false);
  expect(isCertificateUsable({ ...pair, key: authority.key }, { days: 1 })).toBe(false);
  expect(isCertificateUsable({ certificate: "", key: "" }, { days: 1 })).toBe(false);
});

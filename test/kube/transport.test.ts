import { once } from "node:events";
import { createServer } from "node:https";
import { describe, expect, it, onTestFinished } from "vitest";
import { createAuthority, issueCertificate } from "../../src/kube/certificates.js";
import { createKubeClient } from "../../src/kube/client.js";
import { mockServer } from "./mock-server.js";

const GET = { method: "GET", path: "/" } as const;
const BAD_PAIR = { certificate: "not a certificate", key: "s3cret" };
const authority = await createAuthority("test-ca");

/** Its certificate is for `api.example.org`, and it answers with the name in the client's. */
async function tlsServer() {
  const { certificate: cert, key } = await issueCertificate(authority, {
    commonName: "api",
    hosts: ["api.example.org"],
  });
  const options = { cert, key, ca: authority.certificate, requestCert: true, rejectUnauthorized: false };
  const server = createServer(options, ({ socket }, response) =>
    response.end(JSON.stringify({ user: socket.getPeerCertificate().subject?.CN })),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `https://127.0.0.1:${server.address().port}`;
}

describe("the connection to an API server", () => {
  const trusting = { certificateAuthority: authority.certificate, tlsServerName: "api.example.org" };

  it("checks the authority and the name, unless it is told not to", async () => {
    const server = await tlsServer();
    const get = (connection) => createKubeClient({ server, ...connection }).request(GET);
    expect(await get(trusting)).toEqual({});
    expect(await get({ skipTlsVerify: true })).toEqual({});
    await expect(get({ ...trusting, tlsServerName: undefined })).rejects.toThrow("does not match");
    await expect(get({ ...trusting, certificateAuthority: undefined })).rejects.toThrow(/self.signed|unable to verify/);
  });

  it("presents a new client certificate at once, and survives one that is not PEM", async () => {
    let pair;
    const client = createKubeClient({ server: await tlsServer(), ...trusting, credentials: async () => pair });
    for (const user of ["first", "second"]) {
      pair = await issueCertificate(authority, { commonName: user });
      expect(await client.request(GET)).toEqual({ user });
      pair = BAD_PAIR;
      const failure = await client.request(GET).catch((error) => error);
      expect(failure).toMatchObject({ statusCode: 503, message: expect.not.stringContaining(BAD_PAIR.key) });
    }
  });

  it("does not read certificates for plain HTTP", async () => {
    const { server } = await mockServer((response) => response.end("{}"));
    expect(await createKubeClient({ server, credentials: async () => BAD_PAIR }).request(GET)).toEqual({});
  });
});

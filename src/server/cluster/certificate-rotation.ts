import { X509Certificate } from "node:crypto";
import { createAuthority, isCertificateUsable, issueCertificate, type KeyPair } from "../../kube/certificates.js";

const LIFETIME_DAYS = 365;
const RENEWAL_DAYS = 90;
/** How long a new authority is published before anything that it signed is served. */
const SETTLING_MS = 10 * 60_000;
const DAY_MS = 86_400_000;

/** What the replicas share. Each certificate has an authority of its own, whose key is never kept. */
export interface Certificates {
  serving: KeyPair;
  /** The authorities that clients must trust: those of `serving` and `next`, and perhaps of the one before. */
  caBundle: string;
  next: (KeyPair & { since: number }) | undefined;
}

/**
 * Takes the next step of a rotation, if one is due. There are two, so that no replica ever serves a certificate that
 * kube-apiserver does not trust yet. `hosts` starts with the name that a certificate must have.
 */
export async function rotate(current: Certificates | undefined, hosts: readonly string[]): Promise<Certificates> {
  const lasts = (pair: KeyPair, days: number): boolean => isCertificateUsable(pair, { hosts: hosts.slice(0, 1), days });
  const trusted = current === undefined ? [] : issuersOf(current.serving, current.caBundle);
  const isServable = current !== undefined && trusted.length > 0 && lasts(current.serving, SETTLING_MS / DAY_MS);

  if (current?.next !== undefined && lasts(current.next, RENEWAL_DAYS)) {
    const { since, ...serving } = current.next;
    const isDue = !isServable || Date.now() - since >= SETTLING_MS;
    if (issuersOf(serving, current.caBundle).length > 0)
      return isDue ? { serving, caBundle: current.caBundle, next: undefined } : current;
  }
  if (isServable && lasts(current.serving, RENEWAL_DAYS)) return current;

  const authority = await createAuthority(`cozyschema-ca@${Date.now()}`, LIFETIME_DAYS);
  const issued = await issueCertificate(authority, { commonName: "cozyschema", hosts, days: LIFETIME_DAYS });
  const caBundle = [...trusted, authority.certificate].join("");
  if (!isServable) return { serving: issued, caBundle, next: undefined };
  return { serving: current.serving, caBundle, next: { ...issued, since: Date.now() } };
}

function issuersOf({ certificate }: KeyPair, bundle: string): string[] {
  const blocks = bundle.match(/-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g) ?? [];
  return blocks.filter((block) => hasSigned(block, certificate)).map((block) => `${block}\n`);
}

function hasSigned(authority: string, certificate: string): boolean {
  try {
    return new X509Certificate(certificate).verify(new X509Certificate(authority).publicKey);
  } catch {
    return false;
  }
}

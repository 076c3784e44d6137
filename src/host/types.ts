/** `latin1` is one character for each byte. */
export type Encoding = "utf8" | "latin1" | "base64" | "base64url" | "hex";

export type HashAlgorithm = "sha1" | "sha256" | "sha512";

/** `N`, `r` and `p` are the cost parameters of https://www.rfc-editor.org/rfc/rfc7914#section-2. */
export interface ScryptOptions {
  N: number;
  r: number;
  p: number;
  length: number;
}

/**
 * Proxies and clients refuse large headers; kube-apiserver stops at the same size.
 * https://github.com/kubernetes/apiserver/blob/v0.35.0/pkg/endpoints/filters/warning.go
 */
const MAX_TOTAL_LENGTH = 4096;
export const MAX_WARNING_LENGTH = 1024;

/** The values of the `Warning` headers that carry these texts. */
export function warningHeaders(warnings: ReadonlySet<string>): string[] {
  const headers: string[] = [];
  let length = 0;
  for (const warning of warnings) {
    const header = warningHeader(warning.slice(0, MAX_WARNING_LENGTH));
    length += header.length;
    if (length > MAX_TOTAL_LENGTH)
      return [...headers, warningHeader(`and ${warnings.size - headers.length} more warnings`)];
    headers.push(header);
  }
  return headers;
}

function warningHeader(text: string): string {
  const quoted = text.replace(/\p{Cc}+/gu, " ").replace(/["\\]/g, "\\$&");
  // Node writes a header one byte for each character, and Kubernetes clients read it as UTF-8.
  return Buffer.from(`299 - "${quoted}"`).toString("latin1");
}

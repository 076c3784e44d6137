import { kubeError, type KubeError } from "../../kube/errors.js";

export function tooManyRequests(why: string): KubeError {
  const message = `Too many requests: ${why}. Please try again later.`;
  return kubeError({ code: 429, reason: "TooManyRequests", message, details: { retryAfterSeconds: 1 } });
}

export function clientLeft(): KubeError {
  return kubeError({ code: 499, reason: "Cancelled", message: "the request was cancelled" });
}

const ACRONYM = /^(api|ca|cidr|cpu|dns|gpu|grpc|http|id|ip|oidc|smtp|sql|ssh|ssl|tcp|tls|ttl|udp|uri|url|uuid|vm)(s?)$/;

/** `storageClass` is "Storage class", and `endpointURL` "Endpoint URL". A key that is not a plain name stays as it is. */
export function titleFromKey(key: string): string {
  if (!/^[a-z][A-Za-z\d]*(_[a-z\d]+)*$/.test(key)) return key;
  const words = key.split(/_|(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})/);
  const sentence = words.map(spelledInTitle).join(" ");
  return sentence.charAt(0).toUpperCase() + sentence.slice(1);
}

function spelledInTitle(word: string): string {
  const plain = /^[A-Z][a-z]/.test(word) ? word.toLowerCase() : word;
  if (plain === "https") return "HTTPS";
  return plain.replace(ACRONYM, (_, letters: string, plural: string) => letters.toUpperCase() + plural);
}

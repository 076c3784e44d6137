// The least that stands in our place before Cozystack's server: it pipes each request on, and the answer back.
// Usage: node bare-proxy.js PORT PEM_FILE TARGET_PORT OWN_GROUP TARGET_GROUP
import { readFileSync } from "node:fs";
import { Agent, createServer, request } from "node:https";

const [port, pemFile, targetPort, ownGroup, targetGroup] = process.argv.slice(2);
const pem = readFileSync(pemFile);
const agent = new Agent({ keepAlive: true, rejectUnauthorized: false });

createServer({ key: pem, cert: pem }, (incoming, outgoing) => {
  const { method, headers } = incoming;
  const path = incoming.url.replace(ownGroup, targetGroup);
  const onward = request({ agent, host: "127.0.0.1", port: targetPort, method, path, headers }, (answer) => {
    answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
  });
  incoming.pipe(onward.on("error", () => outgoing.destroy()));
}).listen(Number(port), "127.0.0.1", () => console.log("listening"));

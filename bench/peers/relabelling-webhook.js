// The least that a conversion webhook can do: change apiVersion. Usage: node relabelling-webhook.js PORT TLS_FOLDER
import { readFileSync } from "node:fs";
import { createServer } from "node:https";

const [port, folder] = process.argv.slice(2);
const [key, cert] = ["tls.key", "tls.crt"].map((file) => readFileSync(`${folder}/${file}`));

createServer({ key, cert }, async (incoming, outgoing) => {
  const { request, ...review } = JSON.parse(Buffer.concat(await incoming.toArray()).toString());
  for (const object of request.objects) object.apiVersion = request.desiredAPIVersion;
  const response = { uid: request.uid, result: { status: "Success" }, convertedObjects: request.objects };
  outgoing.writeHead(200, { "Content-Type": "application/json" }).end(JSON.stringify({ ...review, response }));
}).listen(Number(port), "127.0.0.1", () => console.log("listening"));

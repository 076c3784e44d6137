// The site that `cozyschema ui --export` writes, on which a chart's users convert their own files.
import { createRoot } from "react-dom/client";
import { compilePackage, packageOfTexts } from "../../../definitions/package-source.js";
import { parseJson } from "../../../values/json.js";
import { stringMapAt } from "../../../values/path.js";
import "../base.css";
import { Boundary } from "../controls.js";
import { Site } from "./site.js";
import "./site.css";

const texts = stringMapAt(parseJson(document.getElementById("package")?.textContent ?? "{}"));
const pkg = compilePackage(packageOfTexts(new Map(Object.entries(texts))));
document.title = `Convert your ${pkg.name} values`;
createRoot(document.getElementById("root") ?? document.body).render(
  <Boundary resetKey={pkg}>
    <Site pkg={pkg} />
  </Boundary>,
);

import { createRoot } from "react-dom/client";
import "./base.css";
import { App } from "./app.js";
import "./layout.css";

createRoot(document.getElementById("root") ?? document.body).render(<App />);

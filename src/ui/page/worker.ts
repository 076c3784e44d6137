// The engine's thread, so that no template or search can hold up typing.
import { messageOf } from "../../errors/errors.js";
import { engine, type Method } from "../engine/index.js";

addEventListener("message", ({ data }: MessageEvent<{ method: Method; request: never }>) => {
  try {
    postMessage({ answer: engine[data.method](data.request) });
  } catch (error) {
    postMessage({ failure: messageOf(error) });
  }
});

// Python, off the page's thread. It answers the latest request, and drops an older one between two updates.
import { loadPyodide } from "pyodide";
import createPyodideModule from "pyodide/pyodide.asm.mjs";

let answer; // the function of python/answers.py, once it is imported
let waiting;
let isWorking = false;

const inflated = (blob, type = "application/zip") =>
  new Response(blob.stream().pipeThrough(new DecompressionStream("gzip")), { headers: { "Content-Type": type } });

async function start({ blobs, libraries, pyodideInfo, indexURL }) {
  // Pyodide gets its files from memory, so a restart needs no network and the host no MIME type for WebAssembly.
  self.fetch = async (url) =>
    String(url).endsWith(".wasm") ? inflated(blobs.wasm, "application/wasm") : inflated(blobs.stdlib);
  const [pyodide, archive] = await Promise.all([
    loadPyodide({ indexURL, createPyodideModule, lockFileContents: { info: pyodideInfo, packages: {} } }),
    inflated(blobs.symcausal).arrayBuffer(),
  ]);

  // An import can't wait for a promise.
  function download(library) {
    postMessage({ event: "importing", library });
    const request = new XMLHttpRequest();
    request.open("GET", libraries[library], false);
    request.responseType = "arraybuffer";
    try {
      request.send();
    } catch {
      return undefined;
    }
    return request.status === 200 ? new Uint8Array(request.response) : undefined;
  }

  pyodide.FS.writeFile("/lib/symcausal.zip", new Uint8Array(archive), { canOwn: true });
  pyodide.pyimport("sys").path.append("/lib/symcausal.zip");
  pyodide.pyimport("on_demand").install(Object.keys(libraries), download, "/lib");
  answer = pyodide.pyimport("answers").answer;
}

const otherMessages = () => new Promise((resolve) => setTimeout(resolve));

async function work() {
  if (isWorking || !answer) return;
  isWorking = true;
  await otherMessages();
  while (waiting) {
    const { id, request } = waiting;
    waiting = undefined;
    postMessage({ event: "started", id });
    const updates = answer(JSON.stringify(request));
    while (!waiting) {
      const { done, value } = updates.next();
      postMessage(done ? { event: "done", id } : { event: "update", id, update: JSON.parse(value) });
      if (done) break;
      await otherMessages();
    }
    updates.destroy();
  }
  isWorking = false;
}

self.onmessage = async ({ data }) => {
  try {
    if (data.blobs) {
      await start(data);
      postMessage({ event: "ready" });
    } else {
      waiting = data;
    }
    await work();
  } catch (error) {
    postMessage({ event: "failed", message: String(error) });
  }
};

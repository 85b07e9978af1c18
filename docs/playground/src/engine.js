// Downloads Python, and keeps a worker that runs it. Python can't be interrupted, so stopping replaces the worker.

const PATIENCE = 2000; // ms for which an outdated job may keep a newer one waiting
const AT_START = ["worker", "wasm", "stdlib", "symcausal"];

const address = (name) => new URL(BUILD.files[name].url, document.baseURI).href;

async function download(name, count) {
  const response = await fetch(address(name));
  if (!response.ok) throw new Error(`${response.url} gave status ${response.status}`);
  const counter = new TransformStream({
    transform(chunk, controller) {
      count(chunk.length);
      controller.enqueue(chunk);
    },
  });
  return new Response(response.body.pipeThrough(counter)).blob();
}

export class Engine {
  #blobs;
  #loading;
  #script;
  #worker;
  #job;
  #jobs = 0;
  #watchdog;
  #isReady = false;
  #isImporting = false;

  /** `report` hears { phase, ... } for "downloading", "starting", "importing", "working", "idle" and "failed". */
  constructor(report) {
    this.report = report;
  }

  load() {
    this.#loading ??= this.#download();
  }

  async #download() {
    const total = AT_START.reduce((sum, name) => sum + BUILD.files[name].bytes, 0);
    let received = 0;
    let hasFailed = false;
    const count = (bytes) => hasFailed || this.report({ phase: "downloading", received: (received += bytes), total });
    try {
      count(0);
      const blobs = await Promise.all(AT_START.map(async (name) => [name, await download(name, count)]));
      this.#blobs = Object.fromEntries(blobs);
      const script = await new Response(
        this.#blobs.worker.stream().pipeThrough(new DecompressionStream("gzip")),
      ).text();
      // A worker made from a blob is bound by the page's content security policy.
      this.#script = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
      this.#restart();
    } catch (error) {
      hasFailed = true;
      this.#loading = undefined;
      this.report({ phase: "failed", message: `The checker couldn't be loaded. ${error.message}` });
    }
  }

  /** Replaces the current job. `listener` has `update(update)` and `done()`. */
  ask(request, listener) {
    this.#job = { id: ++this.#jobs, request, listener };
    if (this.#worker) this.#send();
    else if (this.#script) this.#restart();
    else this.load();
    if (this.#isReady) this.#watch();
  }

  /** Whatever the current job still says is about text that has changed. */
  forget() {
    this.#job = undefined;
  }

  stop() {
    this.forget();
    this.#restart();
  }

  #send() {
    if (this.#job) this.#worker.postMessage({ id: this.#job.id, request: this.#job.request });
  }

  /** Until the worker takes up the job. A library's download is worth waiting for, since it would start again. */
  #watch() {
    if (!this.#isImporting) this.report({ phase: "working" });
    this.#watchdog ??= setInterval(() => this.#isImporting || this.#restart(), PATIENCE);
  }

  #endWatch() {
    this.#watchdog = clearInterval(this.#watchdog);
  }

  #discard() {
    this.#endWatch();
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#isReady = this.#isImporting = false;
  }

  #restart() {
    this.#discard();
    const worker = (this.#worker = new Worker(this.#script, { type: "module" }));
    const hear = (message) => worker === this.#worker && this.#hear(message);
    worker.onmessage = ({ data }) => hear(data);
    worker.onerror = ({ message }) => hear({ event: "failed", message: message ?? "The worker didn't start." });
    worker.postMessage({
      blobs: this.#blobs,
      libraries: Object.fromEntries(BUILD.onDemand.map((name) => [name, address(name)])),
      pyodideInfo: BUILD.pyodideInfo,
      indexURL: new URL(".", document.baseURI).href,
    });
    this.#send();
    this.report({ phase: "starting" });
  }

  #hear({ event, id, update, library, message }) {
    const job = this.#job?.id === id ? this.#job : undefined;
    this.#isImporting = event === "importing";
    if (event === "ready") {
      this.#isReady = true;
      if (this.#job) this.#watch();
      else this.report({ phase: "idle" });
    } else if (event === "importing") {
      this.report({ phase: "importing", library });
    } else if (event === "started" && id === this.#jobs) {
      this.#endWatch();
      this.report({ phase: "working" });
    } else if (event === "update" && job) {
      this.report({ phase: "working" });
      job.listener.update(update);
    } else if (event === "done" && job) {
      this.forget();
      this.report({ phase: "idle" });
      job.listener.done();
    } else if (event === "failed") {
      this.#discard();
      this.report({ phase: "failed", message: `Python stopped. ${message}` });
    }
  }
}

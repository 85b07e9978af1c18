// Builds the page into site/.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { gzip } from "node:zlib";

import * as esbuild from "esbuild";
import { loadPyodide } from "pyodide";

const here = path.dirname(fileURLToPath(import.meta.url));
const checkout = path.join(here, "../..");
const site = path.join(here, "site");
const read = (...parts) => fs.readFile(path.join(here, ...parts), "utf8");
const python = (...args) => promisify(execFile)(process.env.PYTHON ?? "python3", args, { cwd: checkout });
const { info } = JSON.parse(await read("node_modules/pyodide/pyodide-lock.json"));

/** The package's dependencies, less the command line's. */
async function downloadWheels(folder) {
  const script = "import json, tomllib; print(json.dumps(tomllib.load(open('pyproject.toml', 'rb'))['project']))";
  const { dependencies } = JSON.parse((await python("-c", script)).stdout);
  const pure = ["--only-binary", ":all:", "--platform", "any", "--python-version", info.python];
  const wanted = dependencies.filter((requirement) => !requirement.startsWith("click"));
  await python("-m", "pip", "download", "--quiet", "--dest", folder, ...pure, ...wanted);
}

/** Runs pack.py. Gives what it reports, and the zip files by name. */
async function packPython() {
  const wheels = await fs.mkdtemp(path.join(tmpdir(), "symcausal-wheels-"));
  try {
    const [pyodide] = await Promise.all([loadPyodide(), downloadWheels(wheels)]);
    pyodide.mountNodeFS("/checkout", checkout);
    pyodide.mountNodeFS("/wheels", wheels);
    const report = JSON.parse(pyodide.runPython(`${await read("pack.py")}\npack()`));
    const names = ["stdlib", "symcausal", ...report.onDemand];
    return { ...report, zips: names.map((name) => [name, pyodide.FS.readFile(`/packed/${name}.zip`)]) };
  } finally {
    await fs.rm(wheels, { recursive: true });
  }
}

/** Writes a file compressed, whatever the host does, and named by its content, so that no cache goes stale. */
async function publish([name, content]) {
  const packed = await promisify(gzip)(content);
  // Not .gz, which some hosts inflate on the way.
  const url = `assets/${name}-${createHash("sha256").update(packed).digest("hex").slice(0, 10)}.bin`;
  await fs.writeFile(path.join(site, url), packed);
  return [name, { url, bytes: packed.length }];
}

const bundle = (options) =>
  esbuild.build({ absWorkingDir: here, bundle: true, minify: true, format: "esm", metafile: true, ...options });

async function licenceText(wheelLicences, bundled) {
  const licences = { ...wheelLicences };
  const packages = bundled.flatMap((file) => file.match(/node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []);
  for (const folder of new Set(packages)) {
    const { name, version } = JSON.parse(await read(folder, "package.json"));
    // Pyodide's package has no licence file. licenses/ has those of its parts.
    licences[`${name} ${version}`] = await (name === "pyodide"
      ? read("licenses/pyodide.txt")
      : read(folder, "LICENSE"));
  }
  licences[`Python ${info.python}, in Pyodide`] = await read("licenses/python.txt");
  licences["C libraries in Pyodide"] = await read("licenses/c-libraries.txt");
  const rule = "=".repeat(78);
  const entries = Object.entries(licences).map(([name, text]) => `${rule}\n${name}\n${rule}\n\n${text.trim()}\n`);
  // The byte order mark tells a browser the encoding where the host doesn't.
  return ["\ufeffThis page redistributes the following works, under these licences.\n", ...entries].join("\n");
}

// Node would print the line that threw, and in Pyodide that is a megabyte long.
process.on("uncaughtException", (error) => {
  console.error(error.message);
  process.exit(1);
});

console.log("Compiling symcausal for the browser…");
const { zips, licences, reportStyle, ...settings } = await packPython();
await fs.rm(site, { recursive: true, force: true });
await fs.mkdir(path.join(site, "assets"), { recursive: true });

const worker = await bundle({ entryPoints: ["src/worker.js"], external: ["node:*", "ws"], write: false });
const wasm = await fs.readFile(path.join(here, "node_modules/pyodide/pyodide.asm.wasm"));
const contents = [["worker", worker.outputFiles[0].contents], ["wasm", wasm], ...zips];
const files = Object.fromEntries(await Promise.all(contents.map(publish)));

const app = await bundle({
  entryPoints: ["src/main.js", "src/style.css"],
  outdir: "site/assets",
  entryNames: "[name]-[hash]",
  loader: { ".woff2": "file" },
  define: { BUILD: JSON.stringify({ ...settings, files, pyodideInfo: info }) },
});

let page = (await read("src/index.html")).replace("/* report style */", () => `@layer report {\n${reportStyle}\n}`);
for (const [output, { entryPoint }] of Object.entries(app.metafile.outputs)) {
  if (entryPoint) page = page.replace(`"${path.basename(entryPoint)}"`, `"${output.slice("site/".length)}"`);
}
await fs.writeFile(path.join(site, "index.html"), page);
await fs.copyFile(path.join(here, "src/icon.svg"), path.join(site, "icon.svg"));
const bundled = [app, worker].flatMap(({ metafile }) => Object.keys(metafile.inputs));
await fs.writeFile(path.join(site, "licenses.txt"), await licenceText(licences, bundled));
console.log(`Built ${site}`);

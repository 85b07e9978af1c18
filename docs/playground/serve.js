// Serves site/ to this computer alone. Any other static server does as well.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import path from "node:path";
import { fileURLToPath } from "node:url";

const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".txt": "text/plain",
};

export async function serve(port, prefix = "/") {
  const site = fileURLToPath(new URL("site", import.meta.url));
  const server = createServer(async (request, response) => {
    try {
      const { pathname } = new URL(request.url, "http://localhost"); // which resolves any ".."
      if (!pathname.startsWith(prefix)) throw new Error("outside the site");
      const file = path.join(site, pathname.slice(prefix.length) || "index.html");
      const content = await readFile(file);
      response.writeHead(200, { "Content-Type": TYPES[path.extname(file)] ?? "application/octet-stream" }).end(content);
    } catch {
      response.writeHead(404).end("Not found");
    }
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return { server, url: `http://127.0.0.1:${server.address().port}${prefix}` };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { url } = await serve(process.env.PORT ?? 8000).catch((error) => {
    if (error.code === "EADDRINUSE") return serve(0);
    throw error;
  });
  console.log(`The page is at ${url} (Ctrl-C stops the server)`);
}

// Builds the pages into the cli crate, where they are committed so that cargo alone builds `ramus`.
// With --check it only tells whether those copies are current.
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";

/** `connect` is what a page's Content-Security-Policy lets it reach. */
const PAGES = [
  { entry: "src/main.ts", target: "cli/src/view/page.html", connect: "" },
  { entry: "src/live.ts", target: "cli/src/view/live.html", connect: "'self'" },
];

const bundle = (entry) =>
  buildSync({ entryPoints: [entry], bundle: true, minify: true, lineLimit: 120, target: "es2022", write: false })
    .outputFiles[0].text;

for (const { entry, target, connect } of PAGES) {
  const script = bundle(entry);
  const pieces = {
    notice: "Built from viewer/src by `npm run build`; edit it there.",
    hash: createHash("sha256").update(script).digest("base64"),
    connect: connect && `connect-src ${connect}; `,
    style: bundle("src/style.css"),
    script,
  };
  const page = readFileSync("src/page.html", "utf8").replace(/{{(\w+)}}/g, (mark, name) => pieces[name] ?? mark);

  if (!process.argv.includes("--check")) {
    writeFileSync(`../${target}`, page);
  } else if (readFileSync(`../${target}`, "utf8") !== page) {
    console.error(`error: ${target} is stale; run \`npm run build\` in viewer/`);
    process.exitCode = 1;
  }
}

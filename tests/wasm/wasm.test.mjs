// The interpreter on wasm32: node tests/wasm/wasm.test.mjs PATH/TO/ramus_wasm.wasm

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";

const module = new WebAssembly.Module(readFileSync(process.argv[2]));
const read = (path) => readFileSync(new URL(path, import.meta.url));

/** Each call has an instance of its own, since a panic leaves one unusable. */
function call(name, argument, input) {
  const { exports } = new WebAssembly.Instance(module);
  const view = (length) => {
    const address = exports.buffer(length);
    return Buffer.from(exports.memory.buffer, address, length);
  };
  view(input.length).set(input);
  return view(exports[name](argument)).toString();
}

const corners = readdirSync(new URL("../fixtures/corners", import.meta.url)).filter((file) => file.endsWith(".bt"));
assert.notEqual(corners.length, 0);
for (const file of corners) {
  test(file, () => {
    const path = `../fixtures/corners/${file}`;
    assert.equal(call("run", 40, read(path)), read(path.replace(/bt$/, "out")).toString());
  });
}

const saves = {
  "snapshot-v1": "Main",
  "release-0.1/examples/boss": "Fight",
  "release-0.1/examples/minion": "Approach",
  "release-0.1/examples/patrol": "Patrol",
  "release-0.1/examples/ranged_minion": "RangedMinion",
  "release-0.1/examples/stealth_guard": "StealthGuard",
  "release-0.1/examples/worker": "Work",
};
for (const [stem, tree] of Object.entries(saves)) {
  test(`${stem}, saved on x86-64, is the same tree`, () => {
    const [script, saved] = ["bt", "postcard"].map((extension) => read(`../formats/${stem}.${extension}`));
    assert.equal(call("restore", script.length, Buffer.concat([script, saved])), tree);
  });
}

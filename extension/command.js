#!/usr/bin/env node
// The pi-metrics command of `npm install -g`.

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

const platform = `${process.platform}-${process.arch}`;
const packedDir = new URL(`../bin/${platform}/`, import.meta.url);
const builtDir = new URL("../bin/", import.meta.url);
// Windows adds ".exe" to the name by itself.
const program = fileURLToPath(new URL("pi-metrics", existsSync(packedDir) ? packedDir : builtDir));
const { error, status } = spawnSync(program, process.argv.slice(2), { stdio: "inherit" });
if (error) {
  console.error(`pi-metrics: ${error.message}. If the package has no program for ${platform}, install from source.`);
}
process.exitCode = status ?? 1;

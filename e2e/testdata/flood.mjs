// Sends ten million deltas to the program, and prints how many megabytes stay in use.

const { Program } = await import(`${process.argv[2]}/program.ts`);

const used = () => {
  globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
};
const program = new Program({});
const before = used();
let most = 0;
for (let i = 0; i < 10_000_000; i++) {
  program.sendDelta({ at: i, kind: "text_delta", block: 0, size: 4, isAscii: true });
  if (i % 1_000_000 === 0) {
    await new Promise(setImmediate);
    most = Math.max(most, used() - before);
  }
}
console.log(most / 1e6);
await program.close([]);

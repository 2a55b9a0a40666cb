// Sends ten million deltas to the program, and prints how many megabytes stay in use.

const { Child } = await import(`${process.argv[2]}/child.ts`);
const { Deltas } = await import(`${process.argv[2]}/protocol.ts`);

const used = () => {
  globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
};
const child = new Child({ output() {}, ended() {} }, true);
const deltas = new Deltas(() => child);
const before = used();
let most = 0;
for (let i = 0; i < 10_000_000; i++) {
  deltas.add(i, "text_delta", 0, "word");
  if (i % 1_000_000 === 0) {
    await new Promise(setImmediate);
    most = Math.max(most, used() - before);
  }
}
console.log(most / 1e6);
await child.close();

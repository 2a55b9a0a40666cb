// Pi awaits handlers in the order of loading, so all that runs between this probe and after.ts is the extension's.

export default function (pi) {
  const start = () => {
    globalThis.probeStarted = performance.now();
  };
  pi.on("message_update", start);
  pi.on("agent_settled", start);
}

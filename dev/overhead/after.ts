// Writes how long each event took since before.ts saw it, to a file named for the event.

import { writeFileSync } from "node:fs";

export default function (pi) {
  for (const event of ["message_update", "agent_settled"]) {
    const times = [];
    pi.on(event, () => void times.push(performance.now() - globalThis.probeStarted));
    pi.on("session_shutdown", () => writeFileSync(`${event}.log`, times.map((ms) => `${ms.toFixed(6)}ms\n`).join("")));
  }
}

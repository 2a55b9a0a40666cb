// Loads pi-metrics with a component tree that it does not know, and logs what it does that Pi could feel.

import { appendFileSync } from "node:fs";
import metrics from "../../extension/pi-metrics.ts";

const log = (text) => appendFileSync(process.env.CALLS, `${text}\n`);

const spiedUI = (ui) => ({
  setWorkingMessage: (text) => log(`working ${text}`),
  setWidget: (_key, factory) => factory?.({ children: [{}, { children: 1 }] }, ui.theme),
  notify(text, type) {
    log(`notify ${type}`);
    ui.notify(text, type);
  },
});

const spiedSession = (session) =>
  new Proxy(session, {
    get(_, name) {
      if (name === "getEntries" || name === "getBranch") log(name);
      return session[name].bind(session);
    },
  });

export default function (pi) {
  const on = (name, handler) => {
    if (name === "turn_end") log("listen to turn_end");
    pi.on(name, (event, ctx) => {
      const result = handler(event, { ...ctx, ui: spiedUI(ctx.ui), sessionManager: spiedSession(ctx.sessionManager) });
      return result && waited(name, result);
    });
  };
  metrics({ ...pi, on });
}

async function waited(name, result) {
  await result;
  log(`wait for ${name}`);
}

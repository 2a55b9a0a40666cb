// Tells if a run begins before this extension has seen the session start.

export default function (pi) {
  let started = false;
  pi.on("session_start", () => {
    started = true;
  });
  pi.on("before_agent_start", (_event, ctx) => {
    if (!started) ctx.ui.notify("overtaken", "warning");
  });
}
